// atom and red, by operation, type and scope.
#include <cstring>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/atomic_inputs.h"
#include "suites/common/forms.h"
#include "support/parallel.h"

namespace gb10 {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kBlocks = 8;

/// "shared" is shared memory at the scope of a block, and the next four are scopes on global
/// memory. The last three go through a generic address: into shared memory, into global memory, and
/// there with .acq_rel.sys.
std::vector<Value> scopes() {
  return {"shared", "cta", "cluster", "gpu", "sys", "genericShared", "genericGpu", "genericAcqRel"};
}

bool isInSharedMemory(const Params& params) {
  return params.is("scope", "shared") || params.is("scope", "genericShared");
}

/// Each run of `blocks` blocks has `cells` cells to itself.
struct Sharing {
  uint32_t blocks;
  uint32_t cells;

  unsigned sharers() const { return blocks * kThreads / cells; }
  size_t thread(size_t cell, size_t sharer) const {
    return cell / cells * blocks * kThreads + sharer * cells + cell % cells;
  }
};

/// An operation is atomic only among the threads that its scope includes.
Sharing widestSharing(const Params& params) {
  constexpr uint32_t kCells = kBlocks * kThreads / kMostSharers;
  if (isInSharedMemory(params) || params.is("scope", "cta")) return {1, kCells};
  return {params.is("scope", "cluster") ? 2 : kBlocks, kCells};
}

/// Elements of any width, as the kernel lays them out.
class Elements {
 public:
  Elements(const AtomicForm& form, size_t count)
      : bytes(count * form.type.bytes()), width_(form.type.bytes()) {}

  void set(size_t index, AtomicBits value) { std::memcpy(&bytes[index * width_], &value, width_); }
  AtomicBits at(size_t index) const {
    AtomicBits value = 0;
    std::memcpy(&value, &bytes[index * width_], width_);
    return value;
  }

  Bytes bytes;

 private:
  size_t width_;
};

void checkLaunch(Case& test, const Kernel& kernel, bool returns, Contention contention) {
  const Params& params = test.params();
  const AtomicForm form = AtomicForm::parse(params.text("form"));
  const bool contended = contention != Contention::kNone;
  const Sharing sharing = contended ? widestSharing(params) : Sharing{1, kThreads};
  // Without contention one block shows all that more would.
  const unsigned blocks = contended ? kBlocks : 2;
  const size_t operandCount = size_t{blocks} * kThreads * form.elements;
  const auto operandOf = [&](size_t element, size_t sharer) {
    return sharing.thread(element / form.elements, sharer) * form.elements +
           element % form.elements;
  };

  std::vector<CellPlan> plans(operandCount / sharing.sharers());
  Elements cells(form, plans.size());
  Elements values(form, operandCount);
  Elements compares(form, operandCount);
  for (size_t element = 0; element < plans.size(); ++element) {
    plans[element] = planCell(form, contention, sharing.sharers(), test.random());
    cells.set(element, plans[element].initial);
    for (size_t sharer = 0; const AtomicStep& step : plans[element].steps) {
      values.set(operandOf(element, sharer), step.operand);
      compares.set(operandOf(element, sharer++), step.compare);
    }
  }

  const Buffer cellBuffer = test.input(cells.bytes);
  const Buffer valueBuffer = test.input(values.bytes);
  LaunchShape shape{.grid = blocks, .block = kThreads};
  if (params.is("scope", "cluster")) shape.cluster = 2;
  test.launch(kernel, shape,
              {cellBuffer, sharing, choiceOf(params, "scope", scopes()), uint32_t{returns},
               test.input(compares.bytes), valueBuffer});
  cells.bytes = test.read(cellBuffer);
  // Under contention a corrupted value may be one that another order would have returned.
  if (returns) values.bytes = contended ? test.peek(valueBuffer) : test.read(valueBuffer);

  std::vector<std::string> breaches(plans.size());
  parallelFor(plans.size(), [&](size_t element) {
    auto& [initial, steps] = plans[element];
    for (size_t sharer = 0; AtomicStep & step : steps)
      step.returned = values.at(operandOf(element, sharer++));
    breaches[element] =
        (returns ? whyNotSerial : whyNotReduced)(form, initial, steps, cells.at(element));
  });
  for (size_t element = 0; element < plans.size(); ++element) {
    if (breaches[element].empty()) continue;
    return test.mismatch(fmt::format("cell {}, element {}: {}", element / form.elements,
                                     element % form.elements, breaches[element]));
  }
  test.compared();
}

void checkAtom(Case& test) {
  const Kernel kernel = test.kernel(kernelOfForm("", test.params().text("form")));
  checkLaunch(test, kernel, true, Contention::kNone);
  checkLaunch(test, kernel, true, Contention::kAnyOrder);
}

void checkRed(Case& test) {
  const Kernel kernel = test.kernel(kernelOfForm("", test.params().text("form")));
  checkLaunch(test, kernel, false, Contention::kNone);
  checkLaunch(test, kernel, false, Contention::kOrderFree);
}

Build buildForStateSpaces(bool isInteger) {
  if (isInteger) {
    return {.file = "memory/memory_atomics_integer.cu",
            .name = "MemoryAtomicsInteger",
            .options = {"--device-int128"},
            .needs = {"atom.cas.b128"},
            .opcodes = {"ATOMG.E.ADD.64.STRONG.SYS", "ATOMG.E.CAS.128", "ATOMG.E.EXCH.128",
                        "ATOMS.CAS.128", "REDG.E.MIN.S64", "ATOMS.INC"}};
  }
  return {.file = "memory/memory_atomics_float.cu",
          .needs = {"atom.add.v4.f32", "red.add.v4.bf16x2"},
          .opcodes = {"ATOMG.E.ADD.F64", "ATOMG.E.ADD.F32x4", "ATOMG.E.MAX.BF16x8",
                      "REDG.E.ADD.F16x8"}};
}

Build buildOf(const Params& params) {
  const bool isInteger = AtomicForm::parse(params.text("form")).type.isInteger();
  Build build = buildForStateSpaces(isInteger);
  if (!params.text("scope").starts_with("generic")) return build;
  build.name = build.caseName() + "Generic";
  build.defines = {"GENERIC"};
  if (isInteger) {
    build.opcodes = {"ATOM.E.MIN.S32.STRONG.GPU", "ATOM.E.MAX.64.STRONG.GPU",
                     "ATOM.E.XOR.STRONG.GPU", "ATOM.E.CAS.STRONG.SYS", "MEMBAR.ALL.SYS"};
  } else {
    build.opcodes = {"ATOM.E.ADD.F16x2.RN.STRONG.GPU", "ATOM.E.ADD.BF16x2.RN.STRONG.GPU",
                     "ATOM.E.ADD.F32.FTZ.RN.STRONG.GPU", "ATOM.E.ADD.F64.RN.STRONG.GPU",
                     "QSPC.E.S"};
  }
  return build;
}

/// Apart, so that a device that refuses clusters does not seem to refuse atomics.
std::string featureOf(const Params& params) {
  return params.is("scope", "cluster") ? "cluster-scope atomics and fences" : "atomics";
}

Matrix inEveryScope(const std::vector<Value>& forms) {
  return Matrix().axis("form", forms).axis("scope", scopes());
}

Matrix integerForms() { return inEveryScope(valuesOf(kIntegerAtomics)); }

Matrix floatForms() { return inEveryScope(valuesOf(kFloatAtomics)); }

Matrix vectorForms() {
  return inEveryScope({"add.v2.f32", "add.v4.f32", "add.v2.f16", "add.v8.f16", "add.v4.bf16",
                       "add.v2.f16x2", "add.v4.bf16x2", "min.v4.f16", "min.v2.bf16x2",
                       "max.v8.bf16", "max.v4.f16x2"})
      .where([](const Params& params) { return !isInSharedMemory(params); });
}

ProbeSpec atomProbe(std::string about, Matrix matrix) {
  return {.about = std::move(about),
          .source = isaSynchronization("atom"),
          .feature = featureOf,
          .opcode = "atom",
          .matrix = std::move(matrix),
          .build = buildOf,
          .omittable = true,
          .run = checkAtom};
}

}  // namespace

GB10_PROBE(memory, AtomicInteger,
           {atomProbe("Integer atomics give the right values, and contended ones form one order.",
                      integerForms())})

GB10_PROBE(memory, AtomicSwap,
           {atomProbe("exch and cas act on all of 16 to 128 bits at once.",
                      inEveryScope(valuesOf(kSwappingAtomics)))})

GB10_PROBE(memory, AtomicFloat,
           {atomProbe("Atomic sums round to nearest even at each step of one order.",
                      floatForms())})

GB10_PROBE(memory, AtomicVector,
           {atomProbe("Each element of a vector atomic is atomic by itself.", vectorForms())})

GB10_PROBE(
    memory, AtomicReduction,
    {.about = "red, which returns nothing, loses no update.",
     .source = isaSynchronization("red"),
     .feature = featureOf,
     .opcode = "red",
     .matrix = (integerForms() + floatForms() + vectorForms()).where([](const Params& params) {
       return !params.is("scope", "genericAcqRel");
     }),
     .build = buildOf,
     .omittable = true,
     .run = checkRed})

}  // namespace gb10
