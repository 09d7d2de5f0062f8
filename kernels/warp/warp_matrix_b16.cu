#include "warp_matrix.cuh"

LDMATRIX(m8n8_x1_b16, "m8n8.x1.shared.b16", 1)
LDMATRIX(m8n8_x2_b16, "m8n8.x2.shared.b16", 2)
LDMATRIX(m8n8_x4_b16, "m8n8.x4.shared.b16", 4)
LDMATRIX(m8n8_x1_trans_b16, "m8n8.x1.trans.shared.b16", 1)
LDMATRIX(m8n8_x2_trans_b16, "m8n8.x2.trans.shared.b16", 2)
LDMATRIX(m8n8_x4_trans_b16, "m8n8.x4.trans.shared.b16", 4)

STMATRIX(m8n8_x1_b16, "m8n8.x1.shared.b16", 1)
STMATRIX(m8n8_x2_b16, "m8n8.x2.shared.b16", 2)
STMATRIX(m8n8_x4_b16, "m8n8.x4.shared.b16", 4)
STMATRIX(m8n8_x1_trans_b16, "m8n8.x1.trans.shared.b16", 1)
STMATRIX(m8n8_x2_trans_b16, "m8n8.x2.trans.shared.b16", 2)
STMATRIX(m8n8_x4_trans_b16, "m8n8.x4.trans.shared.b16", 4)
