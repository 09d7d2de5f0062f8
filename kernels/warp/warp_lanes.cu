#include "warp_lanes.cuh"

LANE_KERNEL(k_shfl_up, "shfl.sync.up.b32 d|p, a, b, c, members")
LANE_KERNEL(k_shfl_down, "shfl.sync.down.b32 d|p, a, b, c, members")
LANE_KERNEL(k_shfl_bfly, "shfl.sync.bfly.b32 d|p, a, b, c, members")
LANE_KERNEL(k_shfl_idx, "shfl.sync.idx.b32 d|p, a, b, c, members")

LANE_KERNEL(k_vote_all, "vote.sync.all.pred p, truth, members")
LANE_KERNEL(k_vote_any, "vote.sync.any.pred p, truth, members")
LANE_KERNEL(k_vote_uni, "vote.sync.uni.pred p, truth, members")
LANE_KERNEL(k_vote_ballot, "vote.sync.ballot.b32 d, truth, members")

LANE_KERNEL(k_match_any_b32, "match.any.sync.b32 d, a, members")
LANE_KERNEL(k_match_any_b64, "match.any.sync.b64 d, wide, members")
LANE_KERNEL(k_match_all_b32, "match.all.sync.b32 d|p, a, members")
LANE_KERNEL(k_match_all_b64, "match.all.sync.b64 d|p, wide, members")

LANE_KERNEL(k_redux_add_u32, "redux.sync.add.u32 d, a, members")
LANE_KERNEL(k_redux_add_s32, "redux.sync.add.s32 d, a, members")
LANE_KERNEL(k_redux_min_u32, "redux.sync.min.u32 d, a, members")
LANE_KERNEL(k_redux_min_s32, "redux.sync.min.s32 d, a, members")
LANE_KERNEL(k_redux_max_u32, "redux.sync.max.u32 d, a, members")
LANE_KERNEL(k_redux_max_s32, "redux.sync.max.s32 d, a, members")
LANE_KERNEL(k_redux_and_b32, "redux.sync.and.b32 d, a, members")
LANE_KERNEL(k_redux_or_b32, "redux.sync.or.b32 d, a, members")
LANE_KERNEL(k_redux_xor_b32, "redux.sync.xor.b32 d, a, members")

LANE_KERNEL(k_elect, "elect.sync d|p, members")

LANE_KERNEL(k_movmatrix, "movmatrix.sync.aligned.m8n8.trans.b16 d, a")

LANE_KERNEL(k_barrier_popc, "barrier.red.popc.u32 d, 15, truth")
LANE_KERNEL(k_barrier_and, "barrier.red.and.pred p, 15, truth")
LANE_KERNEL(k_barrier_or, "barrier.red.or.pred p, 15, truth")
