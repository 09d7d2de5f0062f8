#pragma once

namespace gb10 {

/// Kills this process just before its `count`th change to a folder from now on: a file or link that
/// is made, renamed or removed. Syncs are left out too, for speed.
void killAtChange(int count);

}  // namespace gb10
