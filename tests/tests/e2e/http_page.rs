//! The page at `/`, in a real browser.

use std::net::SocketAddr;
use std::process::Command;

use lobby_tests::process::{Process, eventually, run};
use serde_json::{Value, json};

use crate::host;
use crate::http::{exchange, start};

/// Chromium, by way of WebDriver, which gives it a fresh profile and removes that afterwards.
struct Browser {
    address: SocketAddr,
    session: String,
    _driver: Process,
}

impl Browser {
    fn open(url: &str) -> Self {
        let driver = Process::spawn(Command::new("chromedriver").arg("--port=0"));
        let port = eventually("chromedriver is ready", || {
            driver.line().split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
        });
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ];
        let is_root = run(Command::new("id").arg("-u")).success() == ["0"];
        args.extend(is_root.then_some("--no-sandbox"));
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        let mut browser = Self { address, session: "/session".into(), _driver: driver };
        let wanted =
            json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": args}}}});
        let id = browser.post("", wanted)["sessionId"].take();
        browser.session = format!("/session/{}", id.as_str().unwrap());
        browser.post("/url", json!({"url": url}));
        browser
    }

    fn request(&self, method: &str, path: &str, body: &str) -> String {
        let (Self { address, session, .. }, len) = (self, body.len());
        let headers = format!("Host: {address}\r\nContent-Length: {len}");
        format!("{method} {session}{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}")
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let response = exchange(self.address, &self.request("POST", path, &body.to_string()));
        let response = response.expect("chromedriver answers");
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str::<Value>(&response.body).unwrap()["value"].take()
    }

    fn act(&self, selector: &str, action: &str, body: Value) {
        let found = self.post("/element", json!({"using": "css selector", "value": selector}));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/{action}"), body);
    }

    /// Waits until the elements that `selector` finds have these texts.
    #[track_caller]
    fn expect(&self, selector: &str, texts: &[&str]) {
        let script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
        eventually(&format!("`{selector}` shows {texts:?}"), || {
            let shown = self.post("/execute/sync", json!({"script": script, "args": [selector]}));
            (shown == json!(texts)).then_some(())
        });
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        exchange(self.address, &self.request("DELETE", "", ""));
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn page_is_live_sorts_filters_and_keeps_names_as_text() {
    const MARKUP: &str = "<img src=x onerror=\"document.title='run'\">";
    const NAMES: &str = "td:first-child";
    let (server, http) = start(&[]);
    let _first = host(&server, MARKUP, &["--players", "2", "--set", "<b>=</b>"]);
    let mut second = host(&server, "Harbour", &["--players", "5"]);
    let browser = Browser::open(&format!("http://{http}/#players"));
    browser.expect(NAMES, &[MARKUP, "Harbour"]);
    browser.expect("td:last-child", &["<b>=</b>", ""]);
    browser.expect("img, b", &[]);
    browser.expect("title, #state, #summary", &["Lobby", "Live", "2 games, 7 players."]);

    browser.act("[data-key=players] button", "click", json!({}));
    browser.expect(NAMES, &["Harbour", MARKUP]);

    second.write("players 1\n");
    let _third = host(&server, "Quarry", &["--players", "8"]);
    browser.expect(NAMES, &["Quarry", MARKUP, "Harbour"]);

    browser.act("#filter", "value", json!({"text": "HARB"}));
    browser.expect(NAMES, &["Harbour"]);

    let _crowd = Process::spawn(&mut server.client(&["pretend", "3100"]));
    browser.act("#filter", "value", json!({"text": " no-such-game"}));
    let cut = "The lobby has more: this page knows only the first 3,000 games.";
    browser.expect("#summary", &[&format!("0 of 3,000 games, 0 players. {cut}")]);

    drop(server);
    browser.expect("#state", &["The server is away. Trying again…"]);
}
