#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/probe_file/axes.h"
#include "fixtures/toolchain/source.h"
#include "suites/user/bundled_case.h"
#include "suites/user/bundled_launch.h"
#include "support/redaction.h"

namespace gb10::probe_file {
namespace {

using Json = nlohmann::json;

class FileCopier {
 public:
  FileCopier(Case& test, ProbeFile& file)
      : test_(test), file_(file), params_(test.point().params) {}

  std::string text() {
    const JsonReader& root = file_.root();
    Json copy = root.raw();
    copy.erase("$schema");
    if (root.find("about")) copy["about"] = redacted(root.at("about").text());
    copyProgram(copy, file_.program(params_));
    if (const auto reference = file_.reference(params_)) copyProgram(copy["reference"], *reference);
    copy["arguments"] = withDataFiles(root.at("arguments"));
    cutDownRefusals(copy);
    cutDownMatrix(copy);
    return copy.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  }

 private:
  void copyProgram(Json& keys, const Program& program) {
    keys.erase("include");
    if (program.kind != Program::Kind::kCuda) {
      const Bytes& image = program.fileImage(test_.target().sm);
      const std::string name = capture::fileOfImage(sha256(image), looksLikeCubin(image));
      keys["source"] = name;
      if (program.triton)
        Capture(test_).attach(Path(name).replace_extension(".json").string(),
                              program.triton->publicText);
      if (const std::string ptx = looksLikeCubin(image) ? program.ptx(test_.target()) : "";
          !ptx.empty())
        attachPtx(test_, ptx, program.kernel, "-O3", name);
      return;
    }
    const Source& source = program.build.source();
    const std::string folder = capture::folderOfSource(source.sha256());
    keys["source"] = folder + '/' + source.name;
    keys["include"] = Json::array({folder});
    for (size_t index = 0; index < program.build.includeFolders.size(); ++index)
      keys["include"].push_back(folder + '/' + nameOfIncludeFolder(index));
    for (const char* const key : {"defines", "options"}) {
      if (!keys.contains(key) || keys[key].is_null()) continue;
      if (!keys[key].is_array()) keys[key] = Json::array({keys[key]});
      for (Json& flag : keys[key]) flag = redactedOption(flag.get<std::string>());
    }
  }

  Json withDataFiles(const JsonReader& place) {
    Json copy = place.raw();
    if (place.isArray()) {
      for (size_t index = 0; const JsonReader& item : place.items())
        copy[index++] = withDataFiles(item);
    } else if (place.isObject()) {
      for (const auto& [key, member] : place.members())
        copy[key] = key == "file" ? Json(copyDataFile(member)) : withDataFiles(member);
    }
    return copy;
  }

  std::string copyDataFile(const JsonReader& name) {
    const Path path = file_.files().find(name, params_);
    const auto [known, isNew] =
        dataFiles_.try_emplace(path, fmt::format("{}/{}{}", capture::kProbeData, dataFiles_.size(),
                                                 path.extension() == ".npy" ? ".npy" : ".bin"));
    const ByteView bytes = file_.files().bytes(path);
    if (isNew && (dataBytes_ += bytes.size()) <= capture::kMostDataBytes)
      Capture(test_).attach(known->second, asText(bytes));
    return known->second;
  }

  void cutDownRefusals(Json& copy) const {
    copy.erase("refusals");
    const Expectation expected = file_.expectation(params_);
    if (expected.outcome == Outcome::kOk) return;
    Json refusal = {{"stage", nameOf(expected.stage)}};
    if (!expected.cudaError.empty()) refusal["cuda_error"] = expected.cudaError;
    copy["refusals"] = Json::array({refusal});
  }

  void cutDownMatrix(Json& copy) const {
    copy["matrix"] = Json::object();
    for (const auto& [axis, value] : params_) {
      const auto given = file_.root().find("matrix");
      if (!given || !given->find(axis)) continue;
      for (const JsonReader& item : oneOrMany(given->at(axis))) {
        if (readAxisValue(axis, item) != value) continue;
        copy["matrix"][axis] =
            Json::array({item.isText() ? Json(redacted(item.text())) : item.raw()});
      }
    }
    // An axis may have done no more than to choose a file.
    for (const std::string& axis : unusedAxes(JsonReader::parse(copy.dump(), capture::kProbeFile)))
      copy["matrix"].erase(axis);
    if (copy["source"].get<std::string>().starts_with(capture::kImages))
      copy["matrix"].erase("target");
  }

  Case& test_;
  ProbeFile& file_;
  const Params& params_;
  std::map<Path, std::string> dataFiles_;
  uint64_t dataBytes_ = 0;
};

}  // namespace

void attachProbeFile(Case& test, ProbeFile& file) {
  Capture(test).attach(capture::kProbeFile, FileCopier(test, file).text());
}

}  // namespace gb10::probe_file
