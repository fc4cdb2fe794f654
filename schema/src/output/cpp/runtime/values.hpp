#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

/// An IPv4 or IPv6 address, with a port. The default is 0.0.0.0:0.
class Address {
public:
    Address() = default;
    static Address v4(const std::array<std::uint8_t, 4>& ip, std::uint16_t port) {
        return Address(false, {ip[0], ip[1], ip[2], ip[3]}, port);
    }
    static Address v6(const std::array<std::uint8_t, 16>& ip, std::uint16_t port) {
        return Address(true, ip, port);
    }

    bool isV6() const { return v6_; }
    /// `ipSize()` bytes in network order, as `in_addr` and `in6_addr` hold them.
    const std::uint8_t* ip() const { return ip_.data(); }
    std::size_t ipSize() const { return v6_ ? 16 : 4; }
    /// In host order.
    std::uint16_t port() const { return port_; }

    friend bool operator==(const Address& a, const Address& b) {
        return a.v6_ == b.v6_ && a.ip_ == b.ip_ && a.port_ == b.port_;
    }
    friend bool operator!=(const Address& a, const Address& b) { return !(a == b); }

private:
    Address(bool six, const std::array<std::uint8_t, 16>& ip, std::uint16_t port)
        : ip_(ip), port_(port), v6_(six) {}

    std::array<std::uint8_t, 16> ip_{};
    std::uint16_t port_ = 0;
    bool v6_ = false;
};

namespace detail {

/// Refuses overlong encodings, surrogates and anything past U+10FFFF.
inline bool isUtf8(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<std::uint8_t>(text[at++]);
        if (lead < 0x80) continue;
        const std::size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
        if (lead < 0xc0 || lead > 0xf4 || text.size() - at < more) return false;
        std::uint32_t point = lead & (0x3fu >> more);
        for (const std::size_t end = at + more; at < end; ++at) {
            const auto next = static_cast<std::uint8_t>(text[at]);
            if ((next & 0xc0) != 0x80) return false;
            point = point << 6 | (next & 0x3fu);
        }
        const std::uint32_t least = more == 3 ? 0x10000 : more == 2 ? 0x800 : 0x80;
        if (point < least || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return false;
    }
    return true;
}

/// Specialised for each enum whose values combine.
template <class E> struct IsFlags : std::false_type {};
template <class E, class R = E> using IfFlags = std::enable_if_t<IsFlags<E>::value, R>;

template <class E> constexpr auto number(E value) {
    return static_cast<std::underlying_type_t<E>>(value);
}

} // namespace detail

template <class E> constexpr detail::IfFlags<E> operator|(E a, E b) {
    return static_cast<E>(detail::number(a) | detail::number(b));
}
template <class E> constexpr detail::IfFlags<E> operator&(E a, E b) {
    return static_cast<E>(detail::number(a) & detail::number(b));
}
template <class E> constexpr detail::IfFlags<E> operator^(E a, E b) {
    return static_cast<E>(detail::number(a) ^ detail::number(b));
}
template <class E> constexpr detail::IfFlags<E> operator~(E a) {
    return static_cast<E>(static_cast<std::underlying_type_t<E>>(~detail::number(a)));
}
template <class E> constexpr detail::IfFlags<E, E&> operator|=(E& a, E b) { return a = a | b; }
template <class E> constexpr detail::IfFlags<E, E&> operator&=(E& a, E b) { return a = a & b; }
template <class E> constexpr detail::IfFlags<E, E&> operator^=(E& a, E b) { return a = a ^ b; }

/// Whether `set` has all of `flags`.
template <class E> constexpr detail::IfFlags<E, bool> contains(E set, E flags) {
    return (set & flags) == flags;
}
