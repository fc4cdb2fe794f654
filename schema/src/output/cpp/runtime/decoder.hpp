#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include "dirty.hpp"
#include "values.hpp"

namespace detail {

/// Reads one message into a new object. It moves its own copy of the Reader, not the caller's.
class Decoder : Failure {
public:
    Decoder(const Reader& in, Form form) : in_(in), form_(form) {}

    template <class T> Result message(T& fresh) {
        return read(fresh) ? Result() : result(T::kTypeName);
    }
    const Reader& rest() const { return in_; }

private:
    struct ReadField {
        Decoder& decoder;
        std::uint64_t flags;
        template <class T> bool operator()(const Field& field, T& value) const {
            if (field.in(flags)) {
                return decoder.read(value, field.maxLength) || decoder.inField(field.name);
            }
            detail::setDirty(value, false);
            return true;
        }
    };

    template <class T> bool read(T& value, [[maybe_unused]] std::size_t limit = kMaxLength) {
        if constexpr (kIsObject<T>) {
            return object(value);
        } else if constexpr (IsVector<T>::value) {
            std::uint16_t count = 0;
            return length(kVectorTag, limit, count) && elements(value, count);
        } else if constexpr (IsArray<T>::value) {
            for (std::size_t index = 0; index < value.size(); ++index) {
                if (!read(value[index])) return inElement(index);
            }
            return true;
        } else if constexpr (IsOptional<T>::value) {
            bool present = false;
            return zeroOrOne(present, Cause::BadPresence) && (!present || read(value.emplace()));
        } else if constexpr (std::is_same_v<T, std::string>) {
            std::uint16_t count = 0;
            return length(kStringTag, limit, count) && text(value, count);
        } else {
            return scalar(value);
        }
    }

    template <class T> bool object(T& value) {
        constexpr std::uint64_t all = Access::allFlags<T>();
        if (!tag(T::kTypeId)) return false;
        if (form_ != Form::Plain) {
            auto flags = Access::wireFlag<T>();
            if (!scalar(Access::id(value)) || !scalar(flags)) return false;
            if ((flags & ~all) != 0) return refuse(Cause::UnknownFlag);
            if (form_ == Form::Full && flags != all) return refuse(Cause::Incomplete);
            Access::flags(value) = flags;
        }
        return Access::fields(ReadField{*this, value.dirtyFlags()}, value);
    }

    /// The vector grows with what is read, so the count alone reserves nothing.
    template <class T> bool elements(std::vector<T>& values, std::size_t count) {
        if constexpr (std::is_same_v<T, std::uint8_t>) {
            const std::uint8_t* first = nullptr;
            if (!bytes(first, count)) return false;
            values.assign(first, first + count);
        } else {
            for (std::size_t index = 0; index < count; ++index) {
                T element{};
                if (!read(element)) return inElement(index);
                values.push_back(std::move(element));
            }
        }
        return true;
    }

    bool text(std::string& value, std::size_t count) {
        const std::uint8_t* first = nullptr;
        if (!bytes(first, count)) return false;
        value.assign(reinterpret_cast<const char*>(first), count);
        return isUtf8(value) || refuse(Cause::NotUtf8);
    }

    template <class T> bool scalar(T& value) {
        item_ = in_.position();
        return in_.take(value) || refuse(Cause::Truncated);
    }

    bool scalar(bool& value) { return zeroOrOne(value, Cause::BadBool); }

    bool scalar(Address& value) {
        std::uint8_t family = 0;
        if (!scalar(family)) return false;
        if (family != 4 && family != 6) return refuse(Cause::BadAddressFamily);
        const std::size_t size = family == 4 ? 4 : 16;
        const std::uint8_t* first = nullptr;
        std::uint16_t port = 0;
        if (!bytes(first, size) || !scalar(port)) return false;
        std::array<std::uint8_t, 16> ip{};
        std::memcpy(ip.data(), first, size);
        value = family == 6 ? Address::v6(ip, port)
                            : Address::v4({ip[0], ip[1], ip[2], ip[3]}, port);
        return true;
    }

    bool zeroOrOne(bool& value, Cause otherwise) {
        std::uint8_t byte = 0;
        if (!scalar(byte)) return false;
        value = byte == 1;
        return byte <= 1 || refuse(otherwise);
    }

    bool tag(std::uint16_t expected) {
        std::uint16_t found = 0;
        return scalar(found) && (found == expected || refuse(Cause::WrongType));
    }

    bool length(std::uint16_t expected, std::size_t limit, std::uint16_t& count) {
        return tag(expected) && scalar(count) && (count <= limit || refuse(Cause::TooLong));
    }

    bool bytes(const std::uint8_t*& first, std::size_t count) {
        item_ = in_.position();
        if (in_.remaining() < count) return refuse(Cause::Truncated);
        first = in_.advance(count);
        return true;
    }

    bool refuse(Cause cause) { return fail(cause, item_); }

    Reader in_;
    Form form_;
    /// Where the latest number or run of bytes starts.
    std::size_t item_ = 0;
};

} // namespace detail
