#pragma once
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include "serializable.hpp"

// Changing values, with the flags kept right. No caller gets a mutable reference into a message:
// it hands over a new value, and a comparison with the old one decides what is dirty.
namespace detail {

template <class T> void setDirty(T& value, bool dirty);
template <class T> bool assign(T& held, T& fresh);

struct SetDirtyField {
    bool dirty;
    template <class T> bool operator()(const Field&, T& value) const {
        detail::setDirty(value, dirty);
        return true;
    }
};

template <class T> void setDirty([[maybe_unused]] T& value, [[maybe_unused]] bool dirty) {
    if constexpr (kIsObject<T>) {
        if (!dirty && !value.isDirty()) return;
        Access::flags(value) = dirty ? Access::allFlags<T>() : 0;
        Access::fields(SetDirtyField{dirty}, value);
    } else if constexpr (IsOptional<T>::value) {
        if (value) detail::setDirty(*value, dirty);
    } else if constexpr (holdsObjects<T>()) {
        for (auto& element : value) detail::setDirty(element, dirty);
    }
}

/// Whether two values without objects have the same bytes: 0.0 and -0.0 differ, equal NaNs do not.
template <class T> bool sameOnWire(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
        return detail::bitsOf(a) == detail::bitsOf(b);
    } else if constexpr (IsOptional<T>::value) {
        return a && b ? detail::sameOnWire(*a, *b) : !a && !b;
    } else if constexpr (IsVector<T>::value || IsArray<T>::value) {
        if (a.size() != b.size()) return false;
        for (std::size_t index = 0; index < a.size(); ++index) {
            if (!detail::sameOnWire<typename T::value_type>(a[index], b[index])) return false;
        }
        return true;
    } else {
        return a == b;
    }
}

/// Takes a value for which a reader has no base, so that it travels complete.
template <class T> bool replace(T& held, T& fresh) {
    held = std::move(fresh);
    detail::setDirty(held, true);
    return true;
}

/// Drops the elements that `fresh` lacks, or takes those that it has beyond.
template <class T> void takeLength(std::vector<T>& held, std::vector<T>& fresh) {
    while (held.size() > fresh.size()) held.pop_back();
    while (held.size() < fresh.size()) held.push_back(std::move(fresh[held.size()]));
}

struct AssignField {
    std::uint64_t changed = 0;
    template <class T> bool operator()(const Field& field, T& held, T& fresh) {
        if (detail::assign(held, fresh)) changed |= std::uint64_t{1} << field.index;
        return true;
    }
};

/// Makes `held` equal to `fresh`, whose own flags count for nothing. Returns whether it changed.
template <class T> bool assign(T& held, T& fresh) {
    if constexpr (!holdsObjects<T>()) {
        return !detail::sameOnWire(held, fresh) && detail::replace(held, fresh);
    } else if constexpr (kIsObject<T>) {
        if (held.uniqueId() != fresh.uniqueId()) return detail::replace(held, fresh);
        AssignField visit;
        Access::fields(visit, held, fresh);
        Access::flags(held) |= visit.changed;
        return visit.changed != 0;
    } else if constexpr (IsOptional<T>::value) {
        if (held && fresh) return detail::assign(*held, *fresh);
        return (held || fresh) && detail::replace(held, fresh);
    } else {
        bool changed = held.size() != fresh.size();
        for (std::size_t index = 0; index < fresh.size(); ++index) {
            if (index >= held.size()) {
                detail::setDirty(fresh[index], true);
            } else if (detail::assign(held[index], fresh[index])) {
                changed = true;
            }
        }
        if constexpr (IsVector<T>::value) detail::takeLength(held, fresh);
        return changed;
    }
}

inline void mark(Serializable& owner, unsigned field) {
    Access::flags(owner) |= std::uint64_t{1} << field;
}

template <class T> void set(Serializable& owner, unsigned field, T& held, T fresh) {
    if (detail::assign(held, fresh)) detail::mark(owner, field);
}

template <class T, class Change>
void edit(Serializable& owner, unsigned field, T& held, Change& change) {
    T copy = held;
    change(copy);
    if (detail::assign(held, copy)) detail::mark(owner, field);
}

template <class T, class Change>
bool editElement(Serializable& owner, unsigned field, T& held, std::size_t index, Change& change) {
    if (index >= held.size()) return false;
    typename T::value_type copy = held[index];
    change(copy);
    // `change` may have reached the owner by another way, and shortened the vector.
    if (index >= held.size()) return false;
    if constexpr (std::is_same_v<T, std::vector<bool>>) {
        if (held[index] != copy) detail::mark(owner, field);
        held[index] = copy;
    } else if (detail::assign(held[index], copy)) {
        detail::mark(owner, field);
    }
    return true;
}

template <class T> void append(Serializable& owner, unsigned field, std::vector<T>& held, T fresh) {
    detail::setDirty(fresh, true);
    held.push_back(std::move(fresh));
    detail::mark(owner, field);
}

} // namespace detail
