// Holds one object of each type, and answers each line `COMMAND TYPE_ID FORM ARGUMENT` with one.
#include <algorithm>
#include <iostream>

#include "harness.hpp"
#include "kinds.hpp"
#include "nested.hpp"

namespace {

std::uint64_t state = 0;

std::uint32_t roll(std::size_t sides) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return sides == 0 ? 0 : static_cast<std::uint32_t>((state >> 33) % sides);
}

template <class T> void change(std::vector<T>& items);
template <class T> void change(std::optional<T>& item);
template <class T> void change(std::array<T, 2>& items);
template <class T> void change(T& value);
const auto changeIt = [](auto& value) { change(value); };

void changeValue(bool& value) { value = !value; }
void changeValue(double& value) { value = roll(2) ? -value : roll(3); }
void changeValue(nested::Badge&) {}

void changeValue(nested::Item& item) {
    if (roll(2)) item.setCount(static_cast<std::int32_t>(roll(5)) - 2);
    if (roll(2)) item.setWeight(-item.weight());
}

void changeValue(nested::Squad& squad) {
    switch (roll(6)) {
    case 0: return squad.setName(roll(2) ? "東京" : "Mesa");
    case 1: return squad.editBanner(changeIt);
    case 2: return squad.editBag(changeIt);
    case 3: return squad.addToBag(squad.banner());
    case 4: return squad.editBadge(changeIt);
    default: squad.editBag(roll(3), changeIt);
    }
}

void changeValue(nested::World& world) {
    switch (roll(11)) {
    case 0: return world.editLeader(changeIt);
    case 1: return world.editSquads(changeIt);
    case 2: return world.editGrid(changeIt);
    case 3: return world.editChests(changeIt);
    case 4: return world.editHeights(changeIt);
    case 5: return world.addToSwitches(roll(2) == 0);
    case 6: return world.addToSquads(world.leader());
    case 7: world.editSwitches(roll(3), changeIt); return;
    case 8: world.editGrid(roll(3), changeIt); return;
    case 9:
        world.editSquads(roll(3), [&](auto& squad) { world.setLeader(std::move(squad)); });
        return;
    default: world.editSquads(roll(3), changeIt);
    }
}

/// Besides honest edits, does what could mislead the flags: stale copies, moves, cleared flags.
template <class T> void change(T& value) {
    if constexpr (std::is_base_of_v<nested::Serializable, T>) {
        static T stale;
        switch (roll(12)) {
        case 0: stale = value; break;
        case 1: value = stale; break;
        case 2: std::swap(value, stale); break;
        case 3: value = T(); break;
        case 4: value.setUniqueId(roll(3)); break;
        }
        changeValue(value);
        if (roll(4) == 0) value.clearDirty();
    } else {
        changeValue(value);
    }
}

template <class T> void change(std::vector<T>& items) {
    const auto at = items.begin() + roll(items.size());
    const bool tooMany = items.size() > 4;
    switch (items.empty() ? 0 : tooMany ? 3 : roll(8)) {
    case 0: items.insert(at, T()); break;
    case 1: items.push_back(*at); break;
    case 2: items.erase(at); break;
    case 3: items.erase(at, items.end()); break;
    case 4: std::reverse(items.begin(), items.end()); break;
    default: change(*at);
    }
}

template <class T> void change(std::optional<T>& item) {
    if (roll(4) == 0) return item.reset();
    change(item ? *item : item.emplace());
}

template <class T> void change(std::array<T, 2>& items) {
    if (roll(4) == 0) std::swap(items[0], items[1]);
    change(items[roll(2)]);
}

template <class Result> std::string refusal(const Result& result) {
    return "refused|" + std::string(describe(result.cause())) + '|' + result.path() + '|' +
           std::to_string(*result.offset());
}

template <class Buffer, class Reader, class Form, class Decode, class Object>
std::string answer(Object& held, const std::string& command, Form form,
                   const std::vector<std::uint8_t>& bytes, Decode decodeAny) {
    if (command == "write") return hexOf<Buffer>(held, form);
    if (command == "clear") return held.clearDirty(), "ok";
    if (command == "decode") {
        std::string again;
        const auto result = decodeAny([&](const Object& any) { again = hexOf<Buffer>(any, form); });
        return result ? again : refusal(result);
    }
    Reader in(bytes.data(), bytes.size());
    const auto result = held.readObject(in, form);
    CHECK(command == "read" && (result || in.position() == 0));
    return result ? std::to_string(in.position()) : refusal(result);
}

} // namespace

int main() {
    nested::World world;
    kinds::Scalars scalars;
    kinds::Containers containers;
    kinds::Wide wide;
    kinds::Serializable* const others[] = {&scalars, &containers, &wide};

    std::string command, argument;
    for (int type = 0, form = 0; std::cin >> command >> type >> form >> argument;) {
        if (command == "edit") {
            state = std::stoull(argument);
            for (auto left = roll(6); left-- > 0;) changeValue(world);
            std::cout << "ok" << std::endl;
            continue;
        }
        const auto bytes = fromHex(argument);
        if (type == world.typeId()) {
            const auto as = static_cast<nested::Form>(form);
            std::cout << answer<nested::Buffer, nested::Reader>(
                static_cast<nested::Serializable&>(world), command, as, bytes,
                [&](auto use) { return nested::decode(bytes.data(), bytes.size(), as, use); });
        }
        for (auto* held : others) {
            if (type != held->typeId()) continue;
            const auto as = static_cast<kinds::Form>(form);
            std::cout << answer<kinds::Buffer, kinds::Reader>(
                *held, command, as, bytes,
                [&](auto use) { return kinds::decode(bytes.data(), bytes.size(), as, use); });
        }
        std::cout << std::endl;
    }
}
