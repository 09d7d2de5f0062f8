#include "suites/ssm_conv/layouts.h"

#include <algorithm>

namespace gb10 {
namespace {

void padRows(RowLayout& tensor, uint64_t padding) {
  tensor.rowStride += padding;
  tensor.seqStride = tensor.rows * tensor.rowStride;
}

void putSequencesInside(RowLayout& tensor) {
  tensor.seqStride = tensor.length;
  tensor.rowStride = tensor.seqs * tensor.length;
}

void shiftAll(ConvLayout& layout, uint64_t shift) {
  layout.input.shift = layout.weights.shift = layout.bias.shift = layout.output.shift = shift;
}

struct NamedLayout {
  std::string_view name;
  void (*change)(ConvLayout&);
};

// Most break one condition of a vector path, so that a kernel which forgets to test it faults.
constexpr NamedLayout kLayouts[] = {
    {"padded",
     [](ConvLayout& layout) {
       padRows(layout.input, 8);
       padRows(layout.output, 24);
       layout.input.seqStride += 16;
       layout.output.seqStride += 40;
     }},
    {"token major",
     [](ConvLayout& layout) {
       putSequencesInside(layout.input);
       putSequencesInside(layout.output);
     }},
    {"odd input rows", [](ConvLayout& layout) { padRows(layout.input, 1); }},
    {"odd output rows", [](ConvLayout& layout) { padRows(layout.output, 3); }},
    {"odd input seqs", [](ConvLayout& layout) { layout.input.seqStride += 1; }},
    {"odd output seqs", [](ConvLayout& layout) { layout.output.seqStride += 3; }},
    {"padded weights", [](ConvLayout& layout) { padRows(layout.weights, 1); }},
    {"shifted input", [](ConvLayout& layout) { layout.input.shift = 1; }},
    {"shifted output", [](ConvLayout& layout) { layout.output.shift = 3; }},
    {"shifted weights", [](ConvLayout& layout) { layout.weights.shift = 1; }},
    {"shifted bias", [](ConvLayout& layout) { layout.bias.shift = 3; }},
    {"all shifted by 2", [](ConvLayout& layout) { shiftAll(layout, 2); }},
    {"all shifted by 4", [](ConvLayout& layout) { shiftAll(layout, 4); }},
    {"rows padded by 2",
     [](ConvLayout& layout) {
       padRows(layout.input, 2);
       padRows(layout.output, 2);
     }},
};

constexpr NamedLayout kStateLayouts[] = {
    // With time contiguous, this is Mamba's state of d_conv rows, less the oldest.
    {"state rows padded",
     [](ConvLayout& layout) {
       padRows(layout.state, 1);
       layout.state.shift = 1;
     }},
    {"odd state rows",
     [](ConvLayout& layout) {
       padRows(layout.state, 1);
       layout.state.seqStride += 8 - layout.state.seqStride % 8;
     }},
    {"odd slots", [](ConvLayout& layout) { layout.state.seqStride += 1; }},
    // vLLM keeps a conv's state and a scan's in one page.
    {"padded slots", [](ConvLayout& layout) { layout.state.seqStride += 256; }},
    {"shifted state", [](ConvLayout& layout) { layout.state.shift = 1; }},
};

std::vector<Value> namesOf(std::span<const NamedLayout> layouts) {
  std::vector<Value> names;
  for (const NamedLayout& layout : layouts) names.emplace_back(layout.name);
  return names;
}

RowLayout& tensorOf(ConvLayout& layout, std::string_view stride) {
  if (stride == "weights") return layout.weights;
  if (stride.starts_with("state")) return layout.state;
  return stride.starts_with("input") ? layout.input : layout.output;
}

}  // namespace

std::vector<Value> layoutNames() { return namesOf(kLayouts); }
std::vector<Value> stateLayoutNames() { return namesOf(kStateLayouts); }

ConvLayout namedLayout(ConvLayout dense, std::string_view name) {
  const NamedLayout* found = std::ranges::find(kLayouts, name, &NamedLayout::name);
  if (found == std::end(kLayouts))
    found = std::ranges::find(kStateLayouts, name, &NamedLayout::name);
  found->change(dense);
  return dense;
}

ConvLayout layoutWithStride(ConvLayout dense, std::string_view name, uint64_t stride) {
  RowLayout& tensor = tensorOf(dense, name);
  (name.ends_with("seq") ? tensor.seqStride : tensor.rowStride) = stride;
  return dense;
}

uint64_t extentAlong(ConvLayout layout, std::string_view name) {
  const RowLayout& tensor = tensorOf(layout, name);
  return name.ends_with("seq") ? tensor.seqs : tensor.rows;
}

}  // namespace gb10
