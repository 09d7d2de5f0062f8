#include "warp_matrix.cuh"

LDMATRIX(m16n16_x1_trans_b8, "m16n16.x1.trans.shared.b8", 2)
LDMATRIX(m16n16_x2_trans_b8, "m16n16.x2.trans.shared.b8", 4)

LDMATRIX(m8n16_x1_b6, "m8n16.x1.shared.b8x16.b6x16_p32", 1)
LDMATRIX(m8n16_x2_b6, "m8n16.x2.shared.b8x16.b6x16_p32", 2)
LDMATRIX(m8n16_x4_b6, "m8n16.x4.shared.b8x16.b6x16_p32", 4)
LDMATRIX(m16n16_x1_trans_b6, "m16n16.x1.trans.shared.b8x16.b6x16_p32", 2)
LDMATRIX(m16n16_x2_trans_b6, "m16n16.x2.trans.shared.b8x16.b6x16_p32", 4)

LDMATRIX(m8n16_x1_b4, "m8n16.x1.shared.b8x16.b4x16_p64", 1)
LDMATRIX(m8n16_x2_b4, "m8n16.x2.shared.b8x16.b4x16_p64", 2)
LDMATRIX(m8n16_x4_b4, "m8n16.x4.shared.b8x16.b4x16_p64", 4)
LDMATRIX(m16n16_x1_trans_b4, "m16n16.x1.trans.shared.b8x16.b4x16_p64", 2)
LDMATRIX(m16n16_x2_trans_b4, "m16n16.x2.trans.shared.b8x16.b4x16_p64", 4)

STMATRIX(m16n8_x1_trans_b8, "m16n8.x1.trans.shared.b8", 1)
STMATRIX(m16n8_x2_trans_b8, "m16n8.x2.trans.shared.b8", 2)
STMATRIX(m16n8_x4_trans_b8, "m16n8.x4.trans.shared.b8", 4)
