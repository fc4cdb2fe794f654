#pragma once
#include <cstddef>
#include <cstdint>
#include <utility>
#include "dirty.hpp"

// Applying a delta. It is tried against its target first, so that a refused one changes nothing.
namespace detail {

template <class T> bool isWhole(const T& value);
template <class T> bool fits(const T* held, const T& update, Failure& failure);
template <class T> void merge(T& held, T& update);

struct IsWholeField {
    template <class T> bool operator()(const Field&, const T& value) const {
        return detail::isWhole(value);
    }
};

template <class T> bool isWhole([[maybe_unused]] const T& value) {
    if constexpr (!holdsObjects<T>()) {
        return true;
    } else if constexpr (kIsObject<T>) {
        return value.dirtyFlags() == Access::allFlags<T>() && Access::fields(IsWholeField{}, value);
    } else if constexpr (IsOptional<T>::value) {
        return !value || detail::isWhole(*value);
    } else {
        for (const auto& element : value) {
            if (!detail::isWhole(element)) return false;
        }
        return true;
    }
}

struct FitsField {
    std::uint64_t carried;
    Failure& failure;
    template <class T> bool operator()(const Field& field, const T& held, const T& update) const {
        if (!field.in(carried)) return true;
        return detail::fits(&held, update, failure) || failure.inField(field.name);
    }
};

/// Whether each partial object in `update` has its target in `held`, which may be null.
template <class T> bool fits(const T* held, const T& update, Failure& failure) {
    if (!held) return detail::isWhole(update) || failure.fail(Cause::NoTarget);
    if constexpr (!holdsObjects<T>()) {
        return true;
    } else if constexpr (kIsObject<T>) {
        if (held->uniqueId() != update.uniqueId()) {
            return detail::isWhole(update) || failure.fail(Cause::WrongTarget);
        }
        return Access::fields(FitsField{update.dirtyFlags(), failure}, *held, update);
    } else if constexpr (IsOptional<T>::value) {
        return !update || detail::fits(*held ? &**held : nullptr, *update, failure);
    } else {
        for (std::size_t index = 0; index < update.size(); ++index) {
            const auto* target = index < held->size() ? &(*held)[index] : nullptr;
            if (!detail::fits(target, update[index], failure)) return failure.inElement(index);
        }
        return true;
    }
}

struct MergeField {
    std::uint64_t carried;
    template <class T> bool operator()(const Field& field, T& held, T& update) const {
        if (field.in(carried)) detail::merge(held, update);
        return true;
    }
};

/// Takes what `update` carries, after `fits` has passed.
template <class T> void merge(T& held, T& update) {
    if constexpr (!holdsObjects<T>()) {
        held = std::move(update);
    } else if constexpr (kIsObject<T>) {
        if (detail::isWhole(update)) {
            held = std::move(update);
        } else {
            Access::fields(MergeField{update.dirtyFlags()}, held, update);
            Access::flags(held) |= update.dirtyFlags();
        }
    } else if constexpr (IsOptional<T>::value) {
        if (held && update) {
            detail::merge(*held, *update);
        } else {
            held = std::move(update);
        }
    } else {
        for (std::size_t index = 0; index < held.size() && index < update.size(); ++index) {
            detail::merge(held[index], update[index]);
        }
        if constexpr (IsVector<T>::value) detail::takeLength(held, update);
    }
}

} // namespace detail
