// What the vectors and the comparison with Rust do not reach.
#include <cmath>

#include "harness.hpp"
#include "kinds.hpp"
#include "lobby.hpp"

using namespace lobby;

namespace {

void numbersGoThroughBufferAndReader() {
    Buffer out;
    out.writeInt32(-2);
    out.writeFloat(1.5f);
    out.writeUint8(2);
    CHECK(toHex(out) == "fffffffe3fc0000002");

    Reader in(out);
    std::int32_t integer = 0;
    float real = 0;
    bool truth = false;
    CHECK(in.readInt32(integer) && in.readFloat(real) && integer == -2 && real == 1.5f);
    CHECK(in.readInt32(integer).cause() == Cause::Truncated);
    CHECK(in.readBool(truth).cause() == Cause::BadBool && in.position() == 8);
}

void aFailedWriteLeavesTheBuffer() {
    Buffer out;
    out.writeUint8(1);
    GameListMsg list({GameEntry(), GameEntry(0, 0, "\xe9", "", PingMsg())});
    CHECK(list.writeObject(out, Form::Full).message() ==
          "text is not UTF-8 (GameListMsg.game_entries[1].game_name)");
    const ErrorMsg endless(std::string(65536, 'a'));
    CHECK(endless.writeObject(out, Form::Plain).cause() == Cause::TooLong);
    CHECK(toHex(out) == "01");

    kinds::Containers containers;
    kinds::Buffer other;
    containers.setBlob({1, 2, 3, 4, 5});
    CHECK(containers.writeObject(other, kinds::Form::Delta).path() == "Containers.blob");
    CHECK(other.empty());
}

void onlyAChangeOnTheWireIsDirty() {
    kinds::Scalars scalars;
    scalars.setSpeed(NAN);
    scalars.clearDirty();
    scalars.setSpeed(NAN);
    scalars.setTilt(0);
    CHECK(!scalars.isDirty());
    scalars.setClock(-0.0);
    CHECK(scalars.dirtyFlags() == 0x10);

    GameListMsg list({GameEntry(), GameEntry()});
    list.clearDirty();
    list.editGameEntries([](auto&) {});
    CHECK(!list.editGameEntries(2, [](GameEntry&) { CHECK(false); }) && !list.isDirty());
    CHECK(!list.editGameEntries(1, [&](GameEntry&) { list.setGameEntries({}); }));
}

void aPartialMessageAppliesOnlyToItsTarget() {
    RegisterMsg game(1, 8, "Mesa", "dm"), replica = game, stranger;
    game.clearDirty();
    game.setNumPlayers(2);
    Buffer out;
    CHECK(game.writeObject(out, Form::Delta) && out.size() == 9);
    const auto update = [&](const RegisterMsg& partial) {
        CHECK(!partial.isComplete() && replica.apply(partial));
        CHECK(stranger.apply(partial).cause() == Cause::WrongTarget);
    };
    CHECK(decode(out.data(), out.size(), Form::Delta, update, [](const Serializable&) {}));
    CHECK(replica == game && stranger != game && stranger == RegisterMsg());
}

void aStreamWaitsForTheRestOfAMessage() {
    Buffer out;
    CHECK(PingMsg(1, 2).writeObject(out, Form::Full) && PongMsg().writeObject(out, Form::Full));
    Reader in(out.data(), out.size() - 1);
    std::string seen;
    const auto note = [&](const Serializable& message) { seen += message.typeName(); };
    CHECK(decodeNext(in, Form::Delta, note));
    CHECK(decodeNext(in, Form::Delta, note).message() ==
          "cut short (PongMsg.microseconds, byte 34)");
    CHECK(seen == "PingMsg" && in.position() == 19);
}

void flagsCombine() {
    using kinds::Rules;
    Rules rules = Rules::Ranked;
    rules |= Rules::FriendlyFire;
    CHECK(contains(rules, Rules::Ranked));
    rules &= ~Rules::Ranked;
    CHECK(rules == Rules::FriendlyFire && !contains(rules, Rules::Ranked | Rules::FriendlyFire));
}

} // namespace

void checkApi(const Serializable& fromAnotherUnit) {
    CHECK(PingMsg().uniqueId() == fromAnotherUnit.uniqueId() + 1);
    numbersGoThroughBufferAndReader();
    aFailedWriteLeavesTheBuffer();
    onlyAChangeOnTheWireIsDirty();
    aPartialMessageAppliesOnlyToItsTarget();
    aStreamWaitsForTheRestOfAMessage();
    flagsCombine();
}
