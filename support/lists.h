#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace gb10 {

/// For a short list that has each item once, in the order in which they first came.
template <class T>
void addIfNew(std::vector<T>& list, typename std::vector<T>::value_type item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(std::move(item));
}

}  // namespace gb10
