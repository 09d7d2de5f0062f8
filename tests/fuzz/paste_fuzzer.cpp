#include "fixtures/toolchain/form_kernel.h"
#include "support/bytes.h"
#include "support/error.h"
#include "tools/targets/operand_guesses.h"
#include "tools/targets/paste.h"
#include "tools/targets/ptx_snippet.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const gb10::Paste paste = gb10::Paste::read(gb10::asText({data, size}));
    if (paste.kind == gb10::Paste::Kind::kOpcode) gb10::operandGuesses(gb10::PtxOpcode(paste.text));
    if (paste.kind != gb10::Paste::Kind::kCode) return 0;
    const gb10::PtxSnippet snippet(paste.text);
    snippet.hasOpenOperands();
    for (const gb10::PtxOpcode& opcode : snippet.opcodes()) opcode.isSameAs(opcode);
    gb10::kernelAround(snippet.completions().front());
  } catch (const gb10::InputError&) {
    return 0;
  }
  return 0;
}
