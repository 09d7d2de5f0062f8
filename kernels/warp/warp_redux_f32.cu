#include "warp_lanes.cuh"

LANE_KERNEL(k_redux_min_f32, "redux.sync.min.f32 d, a, members")
LANE_KERNEL(k_redux_max_f32, "redux.sync.max.f32 d, a, members")
