#include "tools/runner/interruption.h"

#include <csignal>
#include <initializer_list>

namespace gb10 {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catchInterruptions() {
  const auto note = [](int) { interrupted = 1; };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note);
  // Under nohup a hang-up is to be ignored.
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

bool wasInterrupted() { return interrupted != 0; }

}  // namespace gb10
