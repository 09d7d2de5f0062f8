// Which cases are about a PTX instruction.

// Probes whose parameter names only the end of an instruction, and how that instruction starts.
const OPCODES = [
  [/\/Shuffle$/, 'shfl'], [/\/Vote$/, 'vote'], [/\/Match$/, 'match'], [/\/Redux/, 'redux'],
  [/\/Ldmatrix/, 'ldmatrix'], [/\/Stmatrix/, 'stmatrix'], [/\/AtomicReduction$/, 'red'], [/^memory\/Atomic/, 'atom'],
  [/\/ReduceAsync$/, 'red.async'], [/^convert\//, 'cvt'],
];
// Those parameters leave these qualifiers out.
const UNNAMED_QUALIFIERS = /\.(sync|aligned|global|shared(::\w+)?|relaxed|cta|cluster|gpu|sys|noftz|pred|b32)(?=\.|$)/g;

// Probes whose cases do not spell the instruction that they run. A row has the start of an
// instruction, a piece that the rest must hold, and the probes. The first row that fits counts.
const RUNNERS = [
  ['cp.async.bulk.tensor', 'gather4', 'tma/Gather4'],
  ['cp.async.bulk.tensor', 'im2col', 'tma/Im2colLoad tma/Im2colStore'],
  ['cp.async.bulk.tensor', 'multicast', 'tma/TensorMulticast tma/MulticastLayouts tma/MulticastSlices ' +
      'tma/PackedMulticast'],
  ['cp.async.bulk.tensor', 'bulk_group', 'tma/TensorStore tma/SwizzledStore tma/PackedStore'],
  ['cp.async.bulk.tensor', 'shared::cluster', 'tma/TensorToCluster'],
  ['cp.async.bulk.tensor', 'shared::cta', 'tma/TensorLoad tma/SwizzledLoad tma/OutOfBoundsFill tma/TraversalStride ' +
      'tma/MapInGlobalMemory tma/PackedLoad tma/SmallPaddedTensor'],
  ['cp.async.bulk.tensor', '', 'tma/TensorLoad tma/TensorStore'],
  ['cp.async.bulk.commit_group', '', 'tma/BulkStore tma/BulkPipeline'],
  ['cp.async.bulk.wait_group', '', 'tma/BulkStore tma/BulkPipeline'],
  ['cp.async.bulk.global', '', 'tma/BulkStore tma/BulkPipeline'],
  ['cp.async.bulk.shared::cta', '', 'tma/BulkLoad tma/BulkPipeline'],
  ['cp.async.bulk.shared::cluster.shared::cta', '', 'cluster/BlockToBlockCopy'],
  ['cp.async.bulk.shared::cluster', 'multicast', 'tma/BulkMulticast'],
  ['cp.async.bulk.shared::cluster', '', 'tma/BulkToCluster'],
  ['cp.reduce.async.bulk.tensor', '', 'tma/TensorReduce'],
  ['cp.reduce.async.bulk.global', '', 'tma/BulkReduce'],
  ['cp.reduce.async.bulk.shared::cluster', '', 'cluster/BlockToBlockReduce'],
  ['cp.async', 'shared.global', 'warp/CpAsync'],
  ['cp.async', '.wait_', 'warp/CpAsyncPipeline'],
  ['cp.async.commit_group', '', 'warp/CpAsyncPipeline'],
  ['cp.async.mbarrier', '', 'warp/CpAsyncPipeline'],
  ['tensormap', '', 'tma/ReplaceInGlobalMemory tma/ReplaceInSharedMemory'],
  ['mbarrier', '_tx', 'tma/MbarrierTransactionCount'],
  ['mbarrier', 'shared::cluster', 'cluster/RemoteArrive'],
  ['mbarrier', '', 'tma/MbarrierPhases tma/MbarrierArrivalCount'],
  ['barrier.cluster', '', 'cluster/ClusterBarrier'],
  ['barrier.red', '', 'warp/BarrierReduction'],
  ['barrier', '', 'warp/NamedBarriers'],
  ['bar.warp', '', 'warp/WarpBarrier'],
  ['bar.red', '', 'warp/BarrierReduction'],
  ['bar', '', 'warp/NamedBarriers'],
  ['fence.proxy.async', '', 'tma/AsyncProxy'],
  ['fence.proxy.alias', '', 'memory/VirtualAlias'],
  ['fence.proxy', 'tensormap', 'tma/ReplaceInGlobalMemory tma/ReplaceInSharedMemory'],
  ['fence.sc', '', 'memory/StoreBuffering memory/Litmus'],
  ['fence.acq_rel', '', 'memory/MessagePassing'],
  ['st.async', '', 'cluster/StoreAsync'],
  ['st.bulk', '', 'memory/StBulk'],
  ['st', 'release', 'memory/MessagePassing memory/CpuMessagePassing'],
  ['ld', 'acquire', 'memory/MessagePassing memory/CpuMessagePassing'],
  ['st', 'shared::cluster', 'cluster/RemoteStore'],
  ['ld', 'shared::cluster', 'cluster/RemoteLoad'],
  ['atom', 'shared::cluster', 'cluster/RemoteAtomic cluster/RemoteSwap cluster/RemoteTickets'],
  ['st', '.v8', 'memory/Access256'],
  ['ld', '.v8', 'memory/Access256'],
  ['mapa', '', 'cluster/MapAddress cluster/RemotePointer'],
  ['getctarank', '', 'cluster/MapAddress'],
  ['clusterlaunchcontrol', 'multicast', 'cluster/LaunchControlMulticast'],
  ['clusterlaunchcontrol', '', 'cluster/LaunchControl'],
  ['griddepcontrol', '', 'warp/DependentLaunch graph/DependentReplay'],
  ['setmaxnreg', '', 'warp/Setmaxnreg'],
  ['elect', '', 'warp/Elect'],
  ['movmatrix', '', 'warp/Movmatrix'],
  ['tcgen05', 'alloc', 'tcgen05/Tcgen05Alloc'],
  ['tcgen05.mma', '', 'tcgen05/Tcgen05Mma'],
  ['tcgen05.ld', '', 'tcgen05/Tcgen05RoundTrip'],
  ['tcgen05.st', '', 'tcgen05/Tcgen05RoundTrip'],
];

// The start of an instruction, such as "cp.async.bulk", stands for all that start so.
function probesThatRun(instruction) {
  const begins = (whole, start) => `${whole}.`.startsWith(`${start}.`);
  const family = RUNNERS.filter(([start]) => begins(start, instruction));
  const rows = family.length ? family :
      RUNNERS.filter(([start, piece]) => begins(instruction, start) && instruction.includes(piece)).slice(0, 1);
  return new Set(rows.flatMap(([, , names]) => names.split(' ')));
}

// The instruction that a case is about, as far as the report spells it.
function instructionOf(item) {
  if (item.instruction !== undefined) return item.instruction;
  const ptx = evidenceOf(item).map(([label, value]) => (label === 'ptx' ? value : /\bptx=([^\s,]+)/.exec(value)?.[1]));
  const form = paramsOf(item).map((param) => /^(?:form|op|cvt|row)=(.*)/.exec(param)?.[1]).find(Boolean);
  const opcode = OPCODES.find(([pattern]) => pattern.test(item.probe))?.[1];
  const spelled = ptx.find(Boolean) ?? (form ? [opcode, form].filter(Boolean).join('.') : '');
  return item.instruction = spelled.toLowerCase().split(/[\s;]/, 1)[0];
}

// The cases of the same opcode that share the most qualifiers with an instruction.
function closestTo(instruction, items) {
  const [opcode, ...qualifiers] = instruction.split('.');
  const byScore = groupBy(items, (item) => {
    const [ownOpcode, ...own] = instructionOf(item).split('.');
    return ownOpcode === opcode ? qualifiers.filter((qualifier) => own.includes(qualifier)).length : -1;
  });
  byScore.delete(-1);
  return byScore.get(Math.max(...byScore.keys())) ?? [];
}
