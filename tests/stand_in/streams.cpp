// Streams, events and graphs. Work in a stream is done at once. A graph only counts its nodes, so a
// replay does nothing, but captures follow the driver's rules for forks, joins and waits.

#include <list>
#include <set>
#include <vector>

#include "tests/stand_in/stand_in.h"

struct CUgraph_st {
  size_t nodes = 0;
  std::list<CUgraph_st> bodies;
  std::vector<CUgraph> bodyHandles;
};

struct CUgraphExec_st {
  size_t nodes;
};

struct CUstream_st {
  CUgraph capture = nullptr;
  /// Whether it has captured work that no other stream has waited for since.
  bool isUnjoined = false;
};

struct CUevent_st {
  bool isTimed;
  CUstream recordedIn = nullptr;
};

namespace {

using gb10::stand_in::admit;
using gb10::stand_in::isCaptured;

std::set<CUstream> streams;

bool isCapturing(CUstream stream) { return streams.contains(stream) && stream->capture != nullptr; }

template <class T>
CUresult create(T** handle, T value = {}) {
  *handle = new T(std::move(value));
  return CUDA_SUCCESS;
}

template <class T>
CUresult destroy(T* handle) {
  delete handle;
  return CUDA_SUCCESS;
}

CUresult addNode(CUgraphNode* node, CUgraph graph) {
  *node = reinterpret_cast<CUgraphNode>(++graph->nodes);
  return CUDA_SUCCESS;
}

}  // namespace

bool gb10::stand_in::isCaptured(CUstream stream) {
  if (!isCapturing(stream)) return false;
  ++stream->capture->nodes;
  stream->isUnjoined = true;
  return true;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  create(stream);
  streams.insert(*stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  streams.erase(stream);
  return destroy(stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
  return isCapturing(stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : cuCtxSynchronize();
}
CUresult cuStreamQuery(CUstream stream) { return cuStreamSynchronize(stream); }
CUresult cuStreamWriteValue32(CUstream, CUdeviceptr, cuuint32_t, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamWaitValue32(CUstream, CUdeviceptr, cuuint32_t, unsigned) { return CUDA_SUCCESS; }

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  if (!isCaptured(stream)) function(data);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return isCaptured(stream) ? CUDA_SUCCESS : cuMemsetD32(to, value, count);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return isCaptured(stream) ? CUDA_SUCCESS : cuMemcpyDtoH(to, from, bytes);
}

// No kernel touches such memory here, so one address will do.
CUresult cuMemAllocAsync(CUdeviceptr* address, size_t, CUstream stream) {
  isCaptured(stream);
  *address = 512;
  return admit("cuMemAllocAsync");
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool,
                                 CUstream stream) {
  return cuMemAllocAsync(address, bytes, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr, CUstream stream) {
  isCaptured(stream);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) {
  *pool = reinterpret_cast<CUmemoryPool>(&streams);
  return CUDA_SUCCESS;
}
CUresult cuMemPoolDestroy(CUmemoryPool) { return CUDA_SUCCESS; }
CUresult cuDeviceGraphMemTrim(CUdevice) { return CUDA_SUCCESS; }

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return create(event, {.isTimed = (flags & CU_EVENT_DISABLE_TIMING) == 0});
}
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventSynchronize(CUevent) { return cuCtxSynchronize(); }
CUresult cuEventQuery(CUevent) { return cuCtxSynchronize(); }

CUresult cuCtxRecordEvent(CUcontext, CUevent) { return CUDA_SUCCESS; }

CUresult cuEventRecord(CUevent event, CUstream stream) {
  event->recordedIn = stream;
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  *milliseconds = 0;
  return start->isTimed && end->isTimed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  if (isCapturing(event->recordedIn)) {
    stream->capture = event->recordedIn->capture;
    event->recordedIn->isUnjoined = false;
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode*,
                                     const CUgraphEdgeData*, size_t, CUstreamCaptureMode) {
  if (!streams.contains(stream) || isCapturing(stream)) return CUDA_ERROR_INVALID_VALUE;
  stream->capture = graph;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return gb10::stand_in::traced("cuStreamBeginCapture_v2", {}, [&] {
    if (const CUresult result = admit("cuStreamBeginCapture")) return result;
    return cuStreamBeginCaptureToGraph(stream, new CUgraph_st, nullptr, nullptr, 0, mode);
  });
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t*,
                                CUgraph*, const CUgraphNode** last, const CUgraphEdgeData**,
                                size_t* count) {
  static CUgraphNode node;
  *status = isCapturing(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  if (!isCapturing(stream)) return CUDA_SUCCESS;
  node = reinterpret_cast<CUgraphNode>(stream->capture->nodes);
  *last = &node;
  *count = node != nullptr ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream origin, CUgraph* graph) {
  if (!isCapturing(origin)) return CUDA_ERROR_INVALID_VALUE;
  *graph = origin->capture;
  gb10::stand_in::traced("cuStreamEndCapture", {}, [] { return CUDA_SUCCESS; });
  bool isJoined = true;
  for (CUstream stream : streams) {
    if (stream->capture != *graph) continue;
    isJoined &= stream == origin || !stream->isUnjoined;
    *stream = {};
  }
  return isJoined ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return create(graph); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t,
                                  CUgraph) {
  return addNode(node, graph);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph, CUcontext,
                                        unsigned, unsigned) {
  *handle = 1;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*,
                        const CUgraphEdgeData*, size_t, CUgraphNodeParams* parameters) {
  if (parameters->type != CU_GRAPH_NODE_TYPE_CONDITIONAL || !graph->bodies.empty())
    return CUDA_ERROR_NOT_SUPPORTED;
  for (unsigned body = 0; body < parameters->conditional.size; ++body) {
    graph->bodyHandles.push_back(&graph->bodies.emplace_back());
  }
  parameters->conditional.phGraph_out = graph->bodyHandles.data();
  return addNode(node, graph);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return create(executable, {graph->nodes});
}
CUresult cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }
CUresult cuGraphLaunch(CUgraphExec, CUstream) { return admit("cuGraphLaunch"); }
CUresult cuGraphNodeSetEnabled(CUgraphExec, CUgraphNode, unsigned) { return CUDA_SUCCESS; }

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*) {
  return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo*) {
  return executable->nodes == graph->nodes ? CUDA_SUCCESS : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}
