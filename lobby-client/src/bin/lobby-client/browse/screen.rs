//! Borrows the terminal, and gives it back however the browser ends.

use std::io::{self, BufWriter, Stderr};

use crossterm::cursor::Show;
use crossterm::execute;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

/// Draws on standard error, which leaves standard output to the chosen address.
pub(super) struct Screen(Terminal<CrosstermBackend<BufWriter<Stderr>>>);

impl Screen {
    pub(super) fn open() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stderr()));
        let terminal = Terminal::new(backend)?;
        terminal::enable_raw_mode()?;
        let mut screen = Self(terminal);
        execute!(screen.0.backend_mut(), EnterAlternateScreen)?;
        Ok(screen)
    }

    pub(super) fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.0.draw(render).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(self.0.backend_mut(), LeaveAlternateScreen, Show);
        let _ = terminal::disable_raw_mode();
    }
}
