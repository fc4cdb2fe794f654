// vectors.rs makes the .inc files from the two vector files.
#include <bitset>
#include <iterator>

#include "harness.hpp"
#include "kinds.hpp"
#include "lobby.hpp"

void checkApi(const lobby::Serializable& fromAnotherUnit);

namespace {

std::size_t carried(const lobby::Serializable& object) {
    return std::bitset<64>(object.dirtyFlags()).count();
}

template <class T> T validBase(const std::string& hex, lobby::Form form) {
    const auto bytes = fromHex(hex);
    std::optional<T> message;
    CHECK(lobby::decode(
        bytes.data(), bytes.size(), form, [&](const T& found) { message = found; },
        [](const lobby::Serializable&) {}));
    CHECK(message && hexOf<lobby::Buffer>(*message, form) == hex);
    return *message;
}

void invalidBase(const std::string& hex) {
    const auto bytes = fromHex(hex);
    for (auto form : {lobby::Form::Plain, lobby::Form::Full, lobby::Form::Delta}) {
        CHECK(!lobby::decode(bytes.data(), bytes.size(), form,
                             [](const lobby::Serializable&) { CHECK(false); }));
    }
}

void checkBase() {
#include "base-cases.inc"
}

using namespace kinds;

struct Case {
    const char* hex;
    Form form;
};

const Case kValid[] = {
#include "valid-types.inc"
};
const Case kInvalid[] = {
#include "invalid-types.inc"
};

std::size_t done = 0;

/// The next case is what `object` writes, and reading it brings `replica` level.
template <class T> void expect(T& object, T& replica) {
    CHECK(done < std::size(kValid));
    const Case& next = kValid[done++];
    CHECK(hexOf<Buffer>(object, next.form) == next.hex);
    const auto bytes = fromHex(next.hex);
    Reader in(bytes.data(), bytes.size());
    CHECK(replica.readObject(in, next.form) && in.remaining() == 0 && replica == object);
    if (next.form != Form::Plain) object.clearDirty();
}

template <class T> T withId(std::uint32_t id, T object) {
    object.setUniqueId(id);
    return object;
}

void checkScalars() {
    Scalars replica;
    auto object = withId(7, Scalars(true, -2, UINT64_MAX, 1.5f, -0.0, Region::Asia,
                                    Rules::FriendlyFire | Rules::Ranked,
                                    Address::v4({192, 0, 2, 1}, 27015)));
    expect(object, replica);
    expect(object, replica);
    object.setHost(Address::v6({0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 5555));
    expect(object, replica);
    object.setRegion(Region{99});
    object.setRules(Rules::FriendlyFire | Rules{0x8000});
    expect(object, replica);
}

void checkContainers() {
    Containers replica;
    auto object = withId(1, Containers({0xde, 0xad}, {"a", ""}, {1, 2, 3}, std::nullopt,
                                       withId(2, Point(1, -1)),
                                       {withId(3, Point(0, 0)), withId(4, Point(8, 9))}));
    expect(object, replica);
    expect(object, replica);
    object.setBlob({});
    object.setLimit(500);
    object.setTarget(std::nullopt);
    expect(object, replica);
    object.editCorners(1, [](Point& corner) { corner.setY(5); });
    expect(object, replica);
}

void checkWideAndEmpty() {
    Wide wide = withId(7, Wide(1, 2, 3, 4, 5, 6, 7, 8, 9)), replica = withId(7, Wide());
    expect(wide, replica);
    wide.setA(0);
    wide.setI(0);
    wide.clearDirty();
    wide.setA(1);
    wide.setI(9);
    expect(wide, replica);

    Empty empty = withId(7, Empty()), other;
    expect(empty, other);
    expect(empty, other);
}

} // namespace

int main() {
    checkBase();
    checkScalars();
    checkContainers();
    checkWideAndEmpty();
    CHECK(done == std::size(kValid));
    for (const Case& invalid : kInvalid) {
        const auto bytes = fromHex(invalid.hex);
        CHECK(!decode(bytes.data(), bytes.size(), invalid.form,
                      [](const Serializable&) { CHECK(false); }));
    }
    checkApi(lobby::PingMsg());
}
