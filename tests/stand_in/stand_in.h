// A driver that is dressed as a GB10. It holds each launch to that device's limits and computes
// nothing, except that it does what k_baseline would, and k_indirect, whose argument points to that
// one's. With the rule product=h200 it is that product of golden/devices instead,
// and with product=rtx5060 or rtx5090 that card.
//
// STAND_IN_SCRIPT holds rules such as "block33=fault,cuInit=hang". Before the "=" stands a block's
// width, which applies to launches, or the name of a call. After it stands:
//   hang, crash, exit     in that call, or for a launch in cuCtxSynchronize; exit's status is 0
//   slow                  the same call takes three seconds
//   held                  it waits until STAND_IN_FOLDER has a file stand-in-release
//   a number              that CUresult from the call
//   fault                 the launch faults, and this process can no longer use the GPU
//   break                 the same, and no later process can
//   wrong, overrun, idle  the kernel stores a wrong word, one past its end, or nothing
//   overread, underread   it reads a word past its end or before its start, which may fault
//   vectors               it faults unless its output is aligned to 16 bytes
//   flaky                 wrong, but only the first time
//   scatter               wrong, and in another way each time
//   uninitialised         wrong unless shared memory was cleared
//   miscompiled           wrong unless ptxas did not optimise it
//   bad_group             wrong on the whole chip, and on the group of SMs that has SM 6
//   accept                an illegal launch succeeds
//   chatter               it prints GoogleTest's mark of a skipped test, then crashes
// The call pageable_copy stands for any copy from or to memory that the driver did not allocate.
// The rules name=TEXT and free=BYTES set the device's name and its free memory. The rules
// sm=90, api=12080, ptx=8.7 and module=575.1 set the compute capability that it reports, its CUDA
// release, its newest PTX and the kernel module. With visible=yes it obeys CUDA_VISIBLE_DEVICES.
// With mapped=wrong, k_baseline is wrong in memory that is not from cuMemAlloc.
// With cubins=keep it keeps each cubin, and logs the kernel and the file of each launch.
// The rule attribute88=0 sets the device attribute of that number. With overlap=N it does what the
// kernels of warp/DependentLaunch would, and the Nth pair of grids is the first to overlap.
// With upgrade=N, from the Nth process on it is a newer library than the kernel module takes.
// With most=BYTES it refuses to allocate more in all. With host_has=BYTES each allocation takes
// twice its size from that much MemAvailable of a fake system. With maps=any it encodes every
// tensor map, and with maps=none it refuses each.
//
// With clock=MHZ it is named as a real GB10 is, has a small cache, and does what the kernels of the
// suite `health` would (of the tensor cores' types, bf16). Then these rules apply too:
//   memory=GB_S              its bandwidth, unless gemv, driver_copy or library=GB_S says otherwise
//   idle=GB_S                that of its kernels, until one of another suite has run
//   others=PERCENT           the share of its time that other work takes
//   bad_sm=N                 that SM's tensor cores are wrong
//   bad_byte=OFFSET          bit 3 of that byte of the tested memory is stuck at 1
// and what those of `units` would:
//   bad_in=PATTERN           one result of the instructions with such names is wrong
//   bad_lane=SM.QUARTER.LANE but only there. The quarter may be *
//   bad_every=N              and only in every Nth run
//   absent_sm=N              that SM's blocks run on SM 0
// Its NVML has a GB10's sensors, and takes users=N, throttle=BITS, xid=CODE and nvmlInit_v2=ERROR.
// With faults=yes it does what the kernel of runtime/Faults would. With faults=unnoticed it reports
// none of them, with faults=mute it prints no failed assert, and with faults=NUMBER it reports each
// as that CUresult. With fault_xid=CODE its NVML gives that Xid for every fault.
// Beside it lie stand-ins for cuBLASLt, cuFFT and the CUDA runtime, whose calls take rules too.
// With libraries=right, or a clock, the first two compute. Then these rules apply:
//   spoil_every=N            one element of every Nth product or transform is a little wrong
//   overrun=workspace        an algorithm writes past its workspace
//   fault_in=N, declines=N   the algorithm of that number faults, or is refused when it is run
//   lacks_type=N             there is no algorithm for that cudaDataType. refusal=N is the status
//   scales=rows              tiled scales are read row by row instead
//   library_minor=N          the minor number of their versions
// STAND_IN_FOLDER takes a log of events, and what must outlast a process.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <cuda.h>

#include "support/bytes.h"

namespace gb10::stand_in {

int attribute(CUdevice_attribute which);

/// If the stream is being captured, adds a node to its graph and says so.
bool isCaptured(CUstream stream);

/// What the script says for a call or a block's width, or nothing.
std::string scripted(const std::string& subject);
/// The number that it gives for a rule, or else `otherwise`.
double scriptedNumber(const std::string& subject, double otherwise);
/// Hangs, crashes or exits if the action says so. Gives its CUresult if it is a number.
CUresult perform(const std::string& action);
/// What a call gives before it does anything: the context's fault, or what the script says.
CUresult admit(const char* call);

void log(std::string_view event);
/// Writes it beside the log, and gives the file's path.
std::string keep(ByteView cubin);
/// Whether this is the first time, in any process, that the name is given.
bool isFirstTime(const std::string& name);
bool hasHappened(const std::string& name);

/// Does nothing for a kernel of another suite, or without the rule `clock`.
void runHealthKernel(const std::string& name, const CUlaunchConfig& config, void** parameters);
/// Moves the timer of those kernels on by the time of a copy that the driver makes.
void spendOnCopy(uint64_t bytes);
/// The same for a product that reads so many bytes.
void spendOnLibrary(uint64_t bytes);

/// As runHealthKernel, for warp/DependentLaunch and the rule `overlap`.
void runDependentGrid(const std::string& name, const CUlaunchConfig& config, void** parameters);

/// As runHealthKernel, for the suite `units`.
void runUnitsKernel(const std::string& name, const CUlaunchConfig& config, void** parameters);

/// As runHealthKernel, for runtime/Faults and the rule `faults`.
void runGuardedKernel(const std::string& name, const CUlaunchConfig& config, void** parameters);

/// Does what a kernel of kernels/user/controls.cu would, or says that it is none.
bool runHelperKernel(const std::string& name, const CUlaunchConfig& config, void** parameters);

/// Loads the library that CUDA_INJECTION64_PATH names, once.
void inject();
/// Tells CUPTI's subscriber of a call, whose arguments must all be pointers, and of a cubin.
CUresult traced(std::string_view call, const std::array<const void*, 6>& arguments,
                const std::function<CUresult()>& make);
void traceCubin(ByteView cubin);

bool isMapped(const void* address);

/// The fault that every call gives from now on.
CUresult& fault();

}  // namespace gb10::stand_in
