#include "tools/runner/request.h"

#include "reports/from_json.h"
#include "reports/to_json.h"

namespace gb10 {

std::vector<std::string> WorkerRequest::saveIn(const Path& folder) const {
  const std::string text = jsonLine({{"settings", toJson(settings)},
                                     {"journal", journal},
                                     {"cases", cases},
                                     {"prepares", prepares},
                                     {"takes_syscall_images", takesSyscallImages},
                                     {"lacks_driver_facts", lacksDriverFacts},
                                     {"report", report},
                                     {"inputs", toJson(inputs)},
                                     {"capture_folder", captureFolder},
                                     {"only_fills_cache", onlyFillsCache},
                                     {"stays", stays},
                                     {"expects_whole_plan", expectsWholePlan},
                                     {"watches_xids", watchesXids}});
  const Path file = fileIn(folder);
  writeFileAtomically(file, text, Durability::kUnsynced);
  return {programFolder() / "gb10-cts-suites", "--request=" + file.string()};
}

WorkerRequest WorkerRequest::read(const std::string& path) {
  const JsonReader root = JsonReader::open(path, UINT64_MAX);
  return {readSettings(root.at("settings")),
          root.at("journal").text(),
          root.at("cases").texts(),
          root.at("prepares").boolean(),
          root.at("takes_syscall_images").boolean(),
          root.at("lacks_driver_facts").boolean(),
          root.at("report").text(),
          readFields(root.at("inputs")),
          root.at("capture_folder").text(),
          root.at("only_fills_cache").boolean(),
          root.at("stays").boolean(),
          root.at("expects_whole_plan").boolean(),
          root.at("watches_xids").boolean()};
}

}  // namespace gb10
