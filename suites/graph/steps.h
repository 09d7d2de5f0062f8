// The host's side of kernels/graph/graph.cu.
#pragma once

#include <vector>

#include "fixtures/driver/stream.h"
#include "fixtures/probe/case.h"
#include "kernels/graph/graph_args.h"

namespace gb10 {

constexpr unsigned kStepBlocks = 8;
constexpr size_t kStepWords = size_t{kStepBlocks} * graph::kThreads;
constexpr size_t kStepBytes = kStepWords * sizeof(uint32_t);
/// Far longer than the host takes to enqueue what comes next.
constexpr unsigned kLateMicroseconds = 300;
/// How often a test of ordering and its twin are each run.
constexpr unsigned kOrderingRounds = 16;

Build stepKernels();
Citation driverApi(std::string_view group);

LaunchShape stepShape(const Stream& stream);

/// What a step makes of its input, which may be that of several rounds.
std::vector<uint32_t> afterStep(const std::vector<uint32_t>& in, uint32_t key);

/// Says where a word of several rounds is.
std::string byRound(size_t index);

void launchGraph(Case& test, const GraphExec& executable, const Stream& stream);

/// Gives a buffer new random words, and returns them.
std::vector<uint32_t> refill(Case& test, Buffer<uint32_t> buffer);

}  // namespace gb10
