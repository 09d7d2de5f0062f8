#pragma once

#include <string>

namespace gb10 {

/// The options with which the CTest that started this process chose its entries, such as
/// "-L launch". Empty if it runs them all. CTest tells its tests nothing, so this reads /proc.
std::string ctestSelection();

}  // namespace gb10
