// Runs one instruction on a table of operands. The host defines FORMS as a list of TABLE lines.
// An instruction may leave its last operands unused.
#include "common.cuh"

#define TABLE(name, Word, constraint, ptx)                                                      \
  KERNEL name(const Word* a, const Word* b, const Word* c, Word* results) {                     \
    const uint32_t i = threadInGrid();                                                          \
    Word result = a[i];                                                                         \
    if (!kOmit) {                                                                               \
      asm(ptx : "=" constraint(result) : constraint(a[i]), constraint(b[i]), constraint(c[i])); \
    }                                                                                           \
    results[i] = result;                                                                        \
  }

FORMS
