#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include "serializable.hpp"
#include "values.hpp"

namespace detail {

/// Turns one message into bytes.
class Encoder : Failure {
public:
    Encoder(Buffer& out, Form form) : out_(out), form_(form) {}

    template <class T> Result message(const T& object) {
        const std::size_t start = out_.size();
        if (write(object)) return Result();
        out_.bytes_.resize(start);
        return result(T::kTypeName);
    }

private:
    struct WriteField {
        Encoder& encoder;
        std::uint64_t flags;
        template <class T> bool operator()(const Field& field, const T& value) const {
            if (!field.in(flags)) return true;
            return encoder.write(value, field.maxLength) || encoder.inField(field.name);
        }
    };

    template <class T> bool write(const T& value, [[maybe_unused]] std::size_t limit = kMaxLength) {
        if constexpr (kIsObject<T>) {
            return object(value);
        } else if constexpr (IsVector<T>::value) {
            return length(kVectorTag, value.size(), limit) && elements(value);
        } else if constexpr (IsArray<T>::value) {
            return elements(value);
        } else if constexpr (IsOptional<T>::value) {
            out_.writeBool(value.has_value());
            return !value || write(*value);
        } else if constexpr (std::is_same_v<T, std::string>) {
            return length(kStringTag, value.size(), limit) && text(value);
        } else {
            scalar(value);
            return true;
        }
    }

    template <class T> bool object(const T& value) {
        const auto flags = form_ == Form::Delta ? value.dirtyFlags() : Access::allFlags<T>();
        out_.writeUint16(T::kTypeId);
        if (form_ != Form::Plain) {
            out_.writeUint32(value.uniqueId());
            out_.put(static_cast<decltype(Access::wireFlag<T>())>(flags));
        }
        return Access::fields(WriteField{*this, flags}, value);
    }

    template <class T> bool elements(const T& values) {
        using Element = typename T::value_type;
        if constexpr (std::is_same_v<Element, std::uint8_t>) {
            out_.writeBytes(values.data(), values.size());
        } else {
            for (std::size_t index = 0; index < values.size(); ++index) {
                if (!write<Element>(values[index])) return inElement(index);
            }
        }
        return true;
    }

    bool length(std::uint16_t tag, std::size_t count, std::size_t limit) {
        if (count > limit) return fail(Cause::TooLong);
        out_.writeUint16(tag);
        out_.writeUint16(static_cast<std::uint16_t>(count));
        return true;
    }

    bool text(const std::string& value) {
        if (!isUtf8(value)) return fail(Cause::NotUtf8);
        out_.writeBytes(value.data(), value.size());
        return true;
    }

    template <class T> void scalar(const T& value) { out_.put(value); }
    void scalar(bool value) { out_.writeBool(value); }
    void scalar(const Address& value) {
        out_.writeUint8(value.isV6() ? 6 : 4);
        out_.writeBytes(value.ip(), value.ipSize());
        out_.writeUint16(value.port());
    }

    Buffer& out_;
    Form form_;
};

} // namespace detail
