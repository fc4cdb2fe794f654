#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>
#include "bytes.hpp"

/// How an object is laid out. Full and Delta are both the selective form.
enum class Form {
    /// Every field, with no unique ID or flag.
    Plain,
    /// Writes every field, and reads only complete objects.
    Full,
    /// Writes the dirty fields, and reads complete and partial objects.
    Delta,
};

namespace detail {

struct Access;

/// IDs count up from a start that differs between runs, so a restarted sender does not reuse them.
inline std::uint32_t freshId() {
    static std::atomic<std::uint32_t> next{[] {
        const auto now = std::chrono::system_clock::now().time_since_epoch().count();
        const auto seed = static_cast<std::uint64_t>(now) ^ reinterpret_cast<std::uintptr_t>(&now);
        return static_cast<std::uint32_t>(seed * 0x9e3779b97f4a7c15u >> 32);
    }()};
    return next.fetch_add(1, std::memory_order_relaxed);
}

} // namespace detail

/// What every message can do.
///
/// A reader that applies each delta, once and in order, stays equal to the writer. The writer's
/// part is to call `clearDirty` only after sending, and `markDirty` after it assigns to the
/// outermost object or moves from it.
class Serializable {
public:
    virtual ~Serializable() = default;

    virtual std::uint16_t typeId() const = 0;
    virtual const char* typeName() const = 0;

    /// Appends this object. Its flags stay, so one delta can go to many peers. If a string is not
    /// UTF-8, or a string or vector is too long, it fails and leaves `out` as it was.
    virtual Result writeObject(Buffer& out, Form form) const = 0;

    /// A complete object replaces this one, and a partial one updates it. The fields that it
    /// carried become dirty. After a failure, this object and `in` are as they were.
    virtual Result readObject(Reader& in, Form form) = 0;

    /// Marks every field clean, in nested objects too.
    virtual void clearDirty() = 0;
    /// Marks every field dirty, in nested objects too.
    virtual void markDirty() = 0;
    /// Whether a delta would carry every field, of nested objects too.
    virtual bool isComplete() const = 0;

    /// A bit for each dirty field. The lowest is the first field.
    std::uint64_t dirtyFlags() const { return flags_; }
    bool isDirty() const { return flags_ != 0; }

    /// The number by which a delta finds this object. A copy has the same.
    std::uint32_t uniqueId() const { return id_; }

    /// To a reader another ID is another object, so a change makes everything dirty.
    void setUniqueId(std::uint32_t id) {
        if (id == id_) return;
        id_ = id;
        markDirty();
    }

protected:
    explicit Serializable(std::uint64_t flags) : flags_(flags), id_(detail::freshId()) {}
    Serializable(const Serializable&) = default;
    Serializable& operator=(const Serializable&) = default;

private:
    friend struct detail::Access;

    // If anything within a field is dirty, the field's own bit is set.
    std::uint64_t flags_;
    std::uint32_t id_;
};

namespace detail {

constexpr std::uint16_t kVectorTag = 8;
constexpr std::uint16_t kStringTag = 9;
constexpr std::size_t kMaxLength = 0xffff;

struct Field {
    unsigned index;
    const char* name;
    std::size_t maxLength = kMaxLength;

    bool in(std::uint64_t flags) const { return (flags >> index & 1) != 0; }
};

/// The one way into a message's private parts.
struct Access {
    static std::uint64_t& flags(Serializable& object) { return object.flags_; }
    static std::uint32_t& id(Serializable& object) { return object.id_; }
    template <class T> static constexpr std::uint64_t allFlags() { return T::kAllFlags; }
    template <class T> static constexpr auto wireFlag() { return typename T::flag_type{}; }

    /// Calls `visit` with each Field and its value in each object, until it returns false.
    template <class Visit, class T, class... Others>
    static bool fields(Visit&& visit, T& object, Others&... others) {
        return T::visitFields(visit, object, others...);
    }
};

template <class T> constexpr bool kIsObject = std::is_base_of_v<Serializable, T>;

template <class T> struct IsVector : std::false_type {};
template <class T> struct IsVector<std::vector<T>> : std::true_type {};
template <class T> struct IsArray : std::false_type {};
template <class T, std::size_t N> struct IsArray<std::array<T, N>> : std::true_type {};
template <class T> struct IsOptional : std::false_type {};
template <class T> struct IsOptional<std::optional<T>> : std::true_type {};

/// A value without objects has no flags inside, and is only ever replaced as a whole.
template <class T> constexpr bool holdsObjects() {
    if constexpr (IsVector<T>::value || IsArray<T>::value || IsOptional<T>::value) {
        return holdsObjects<typename T::value_type>();
    } else {
        return kIsObject<T>;
    }
}

} // namespace detail
