// Ordinary loads, stores and atomics on the shared memory of another block.
#include "cluster_peers.cuh"

namespace {

template <class Exchange>
__device__ void betweenBarriers(const uint32_t* in, uint32_t* out, Exchange exchange) {
  window::fill(in);
  syncCluster();
  if (!kOmit) exchange();
  syncCluster();
  window::copyOut(out);
}

__device__ uint32_t* genericInBlock(uint32_t* pointer, uint32_t rank) {
  uint32_t* mapped;
  asm volatile("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}

__device__ void storeWord(uint32_t address, uint32_t word) {
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(address), "r"(word) : "memory");
}

}  // namespace

// For each rank: whose memory its two mapped addresses are in, and in which windows one lies.
KERNEL k_map_address(uint32_t* out) {
  const uint32_t rank = threadIdx.x;
  uint32_t* const last = window::words() + window::bytes() / 4 - 1;
  const uint32_t address = kOmit ? sharedAddress(last) : inBlock(sharedAddress(last), rank);
  const uint32_t* const pointer = kOmit ? last : genericInBlock(last, rank);
  out += 4 * threadInGrid();
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(out[0]) : "r"(address));
  asm("getctarank.u64 %0, %1;" : "=r"(out[1]) : "l"(pointer));
  asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(out[2])
      : "l"(pointer));
  asm("{ .reg .pred p; isspacep.shared::cta p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(out[3])
      : "l"(pointer));
}

KERNEL k_remote_load(const uint32_t* in, uint32_t* out, uint32_t width) {
  betweenBarriers(in, out, [=] {
    forEachPiece(width, [=](uint32_t* piece, uint32_t offset) {
      const uint32_t from = inBlock(window::address(offset), sender());
      uint32_t* const to = piece + halfBytes() / 4;
      if (width == 4) {
        asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(to[0]) : "r"(from) : "memory");
      } else if (width == 8) {
        asm volatile("ld.shared::cluster.u64 %0, [%1];"
                     : "=l"(asDoubleWord(to))
                     : "r"(from)
                     : "memory");
      } else {
        asm volatile("ld.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(from)
                     : "memory");
      }
    });
  });
}

KERNEL k_remote_store(const uint32_t* in, uint32_t* out, uint32_t width) {
  betweenBarriers(in, out, [=] {
    forEachPiece(width, [=](uint32_t* piece, uint32_t offset) {
      const uint32_t to = destination(offset);
      if (width == 4) {
        storeWord(to, piece[0]);
      } else if (width == 8) {
        asm volatile("st.shared::cluster.u64 [%0], %1;" ::"r"(to), "l"(asDoubleWord(piece))
                     : "memory");
      } else {
        asm volatile("st.shared::cluster.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(piece[0]),
                     "r"(piece[1]), "r"(piece[2]), "r"(piece[3])
                     : "memory");
      }
    });
  });
}

// What cluster_group::map_shared_rank gives. Even words are pushed and odd ones pulled.
KERNEL k_remote_pointer(const uint32_t* in, uint32_t* out) {
  betweenBarriers(in, out, [] {
    forEachPiece(8, [](uint32_t* piece, uint32_t) {
      uint32_t* const upper = piece + halfBytes() / 4;
      genericInBlock(upper, receiver())[0] = piece[0];
      upper[1] = genericInBlock(piece, sender())[1];
    });
  });
}

// Each operand is replaced by the old value that its atomic returns.
KERNEL k_remote_atomic(const uint32_t* in, uint32_t* out, Reduction reduction) {
  betweenBarriers(in, out, [=] {
    const bool wide = reduction.type == ElementType::kU64;
    forEachPiece(wide ? 8 : 4, [=](uint32_t* piece, uint32_t offset) {
      const uint32_t to = destination(offset);
#define ATOMIC(op, type, text)                                                 \
  if (is(reduction, ReduceOp::op, ElementType::type)) {                        \
    asm volatile("atom.relaxed.cluster.shared::cluster." text " %0, [%1], %0;" \
                 : "+r"(piece[0])                                              \
                 : "r"(to)                                                     \
                 : "memory");                                                  \
  }
      FOR_WORD_REDUCTIONS(ATOMIC)
      if (wide) {
        asm volatile("atom.relaxed.cluster.shared::cluster.add.u64 %0, [%1], %0;"
                     : "+l"(asDoubleWord(piece))
                     : "r"(to)
                     : "memory");
      }
    });
  });
}

// A swap, first by a compare-and-swap that must fail and one that must succeed, or else by exch.
KERNEL k_remote_swap(const uint32_t* in, uint32_t* out, uint32_t byCompare) {
  betweenBarriers(in, out, [=] {
    forEachPiece(4, [=](uint32_t* piece, uint32_t offset) {
      const uint32_t to = destination(offset);
      if (byCompare) {
        asm volatile(
            "{ .reg .b32 old, other;"
            "ld.relaxed.cluster.shared::cluster.b32 old, [%1];"
            "not.b32 other, old;"
            "atom.relaxed.cluster.shared::cluster.cas.b32 old, [%1], other, other;"
            "atom.relaxed.cluster.shared::cluster.cas.b32 %0, [%1], old, %0; }"
            : "+r"(piece[0])
            : "r"(to)
            : "memory");
      } else {
        asm volatile("atom.relaxed.cluster.shared::cluster.exch.b32 %0, [%1], %0;"
                     : "+r"(piece[0])
                     : "r"(to)
                     : "memory");
      }
    });
  });
}

// Every thread of a cluster draws a ticket from one block's counter.
KERNEL k_remote_tickets(uint32_t first, uint32_t* tickets) {
  const uint32_t counter = window::address(window::bytes() - 4);
  const uint32_t owner = clusterInGrid() % clusterSize();
  if (isLeader()) storeWord(counter, first);
  syncCluster();
  asm volatile("atom.relaxed.cluster.shared::cluster.add.u32 %0, [%1], 1;"
               : "=r"(tickets[threadInGrid()])
               : "r"(kOmit ? counter : inBlock(counter, owner))
               : "memory");
  syncCluster();
}

// The receiver learns of the stores only from the senders' arrivals on its mbarrier.
KERNEL k_remote_arrive(const uint32_t* in, uint32_t* out, uint32_t* completed) {
  window::fill(in);
  if (isLeader()) Mbarrier().init(threadsInBlock());
  syncCluster();
  if (kOmit) {
    Mbarrier().arrive();
  } else {
    forEachPiece(4,
                 [](uint32_t* piece, uint32_t offset) { storeWord(destination(offset), *piece); });
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(
                     inBlock(Mbarrier().address, receiver()))
                 : "memory");
  }
  finishReceiving<Scope::kCluster>(out, completed);
}
