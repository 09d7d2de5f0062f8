# A library, so that it is optimised: it makes and multiplies a billion elements.
gb10_library(gb10_sm120_chains chains gb10_reference)
gb10_self_tests(sm120 gb10_sm120_chains)
