// Keeps a game on a lobby's list until it is interrupted. A player joins every two seconds.
//
//   cargo schema generate --cpp lobby.hpp
//   g++ -std=c++17 -I. tests/examples/cpp/host.cpp -o host && ./host 127.0.0.1 5555
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdio>

#include "lobby.hpp"

using Clock = std::chrono::steady_clock;
using lobby::Form;

static int connectTo(const char* host, const char* port) {
    addrinfo hints{}, *found = nullptr;
    hints.ai_socktype = SOCK_DGRAM;
    if (const int error = getaddrinfo(host, port, &hints, &found)) {
        std::fprintf(stderr, "%s: %s\n", host, gai_strerror(error));
        return -1;
    }
    const int server = socket(found->ai_family, SOCK_DGRAM, 0);
    const bool connected = server >= 0 && connect(server, found->ai_addr, found->ai_addrlen) == 0;
    if (!connected) std::perror(host);
    freeaddrinfo(found);
    return connected ? server : -1;
}

static void sendTo(int server, const lobby::Serializable& message, Form form) {
    lobby::Buffer out;
    if (const auto result = message.writeObject(out, form); !result) {
        std::fprintf(stderr, "cannot write: %s\n", result.message().c_str());
    } else if (send(server, out.data(), out.size(), 0) < 0) {
        std::perror("send");
    }
}

static void receiveFrom(int server) {
    static std::uint8_t datagram[65536];
    const ssize_t size = recv(server, datagram, sizeof datagram, MSG_DONTWAIT);
    if (size < 0) return std::perror("recv");

    // The server answers in the form in which it was asked, so everything here is selective.
    const auto result = lobby::decode(
        datagram, static_cast<std::size_t>(size), Form::Delta,
        [&](const lobby::PingMsg& ping) {
            lobby::PongMsg pong(ping.seconds(), ping.microseconds());
            pong.setUniqueId(ping.uniqueId());
            sendTo(server, pong, Form::Full);
        },
        [](const lobby::GameListMsg& list) {
            for (const auto& game : list.gameEntries()) {
                std::printf("%s (%s) %d/%d\n", game.gameName().c_str(), game.gameType().c_str(),
                            game.numPlayers(), game.maxPlayers());
            }
            std::fflush(stdout);
        },
        [](const lobby::ErrorMsg& error) {
            std::fprintf(stderr, "refused: %s\n", error.errorMsg().c_str());
        },
        [](const lobby::Serializable&) {});
    if (!result) std::fprintf(stderr, "cannot read: %s\n", result.message().c_str());
}

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fprintf(stderr, "usage: host SERVER PORT\n");
        return 2;
    }
    const int server = connectTo(argv[1], argv[2]);
    if (server < 0) return 1;

    lobby::RegisterMsg game(1, 8, "Mesa", "dm");
    for (unsigned turn = 0;; ++turn) {
        // A complete message now and then repairs a lost delta, or a restart of the server.
        sendTo(server, game, turn % 2 == 0 ? Form::Full : Form::Delta);
        game.clearDirty();
        sendTo(server, lobby::RequestListMsg(10), Form::Full);

        for (const auto end = Clock::now() + std::chrono::seconds(2); Clock::now() < end;) {
            pollfd waiting{server, POLLIN, 0};
            if (poll(&waiting, 1, 100) > 0) receiveFrom(server);
        }
        game.setNumPlayers(static_cast<std::int16_t>(game.numPlayers() % game.maxPlayers() + 1));
    }
}
