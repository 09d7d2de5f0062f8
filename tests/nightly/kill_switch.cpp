// These take the place of the C library's functions, for libstdc++ too.
#include "tests/nightly/kill_switch.h"

#include <csignal>

#include <dlfcn.h>

namespace {

int changesLeft = -1;

template <class... Arguments>
int change(const char* name, Arguments... arguments) {
  if (changesLeft > 0 && --changesLeft == 0) std::raise(SIGKILL);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

void gb10::killAtChange(int count) { changesLeft = count; }

// The labels give them the library's names without clashing with its declarations.
int renameFile(const char* from, const char* to) asm("rename");
int makeLink(const char* target, const char* link) asm("symlink");
int makeFolder(const char* path, unsigned mode) asm("mkdir");
int removePath(const char* path) asm("remove");
int removeEntry(int folder, const char* name, int flags) asm("unlinkat");
int syncFile(int file) asm("fsync");

int renameFile(const char* from, const char* to) { return change("rename", from, to); }
int makeLink(const char* target, const char* link) { return change("symlink", target, link); }
int makeFolder(const char* path, unsigned mode) { return change("mkdir", path, mode); }
int removePath(const char* path) { return change("remove", path); }
int removeEntry(int folder, const char* name, int flags) {
  return change("unlinkat", folder, name, flags);
}
int syncFile(int /*file*/) { return 0; }
