#include "tools/bench/conv_buffers.h"

#include "fixtures/conv/conv_inputs.h"
#include "ssm/grid.h"

namespace gb10 {
namespace {

constexpr unsigned kFewestCalls = 8;

uint64_t pagesOf(const ConvOperation& operation, uint64_t elements) {
  return ceilDivide(elements * operation.elementBytes(), 4096) * 4096;
}

ConvProblem randomProblem(const ConvOperation& operation) {
  Random random(1);
  return makeConvProblem(operation, ConvValues::kRandom, random);
}

Bytes download(CUdeviceptr address, const RowLayout& layout, unsigned elementBytes) {
  Bytes rows(layout.elements() * elementBytes);
  if (!rows.empty()) GB10_CUDA(cuMemcpyDtoH, rows.data(), address, rows.size());
  return layout.inHostOrder(std::move(rows), elementBytes);
}

}  // namespace

ConvBuffers::ConvBuffers(const ConvWorkload& workload, unsigned sets)
    : problem_(randomProblem(workload.operation)),
      layout_(workload.tensors()),
      sets_(sets),
      room_(roomBytes(problem_)),
      inputs_(pool_, sets * room_),
      outputs_(pool_, sets * room_) {
  const ConvIndices indices(problem_);
  addresses_ = {.weights = upload(problem_.weights),
                .slots = upload(indices.slots),
                .seqStarts = upload(indices.seqStarts)};
  inputs_.write(layout_.input.inRowOrder(problem_.input, problem_.elementBytes()));
  reset();
  for (unsigned set = 1; set < sets; ++set) GB10_CUDA(cuMemcpyDtoD, input(set), input(0), room_);
}

uint64_t ConvBuffers::roomBytes(const ConvOperation& operation) {
  return pagesOf(operation, operation.inputs()) + pagesOf(operation, operation.stateElements());
}

unsigned ConvBuffers::calls() const { return ceilDivide(kFewestCalls, sets_) * sets_; }

CUdeviceptr ConvBuffers::state(unsigned call) const {
  return input(call) + pagesOf(problem_, problem_.inputs());
}

CUdeviceptr ConvBuffers::upload(const Bytes& bytes) {
  if (bytes.empty()) return 0;
  shared_.emplace_back(pool_, bytes.size()).write(bytes);
  return shared_.back().address();
}

ConvArgs ConvBuffers::args(unsigned call) const {
  ConvAddresses addresses = addresses_;
  addresses.input = input(call);
  addresses.output = output(call);
  addresses.initialState = addresses.finalState = state(call);
  return convArgs(problem_, layout_, addresses);
}

void ConvBuffers::reset() const {
  GB10_CUDA(cuMemsetD32, outputs_.address(), kPoison, outputs_.size() / 4);
  const Bytes rows = layout_.state.inRowOrder(problem_.state, problem_.elementBytes());
  if (!rows.empty()) GB10_CUDA(cuMemcpyHtoD, state(0), rows.data(), rows.size());
  GB10_CUDA(cuCtxSynchronize);
}

std::string ConvBuffers::check() const {
  GB10_CUDA(cuCtxSynchronize);
  const unsigned bytes = problem_.elementBytes();
  std::string why = whyOutputIsWrong(problem_, download(output(0), layout_.output, bytes),
                                     SkippedRows::kUntouched);
  if (why.empty()) why = whyStateIsWrong(problem_, download(state(0), layout_.state, bytes));
  return why.empty() ? outputs_.guardDamage() : why;
}

}  // namespace gb10
