#pragma once

#include "fixtures/probe/case.h"
#include "fixtures/probe_file/probe_file.h"

namespace gb10::probe_file {

/// A kernel that a case launches, as far as it can be known without a GPU.
struct Subject {
  const KernelInfo& info() const { return *facts.info; }

  Program program;
  /// Before any patch.
  ImageRef original;
  ImageRef image;
  KernelFacts facts;
};

/// Compiles or reads the file's own kernel, and patches it.
Subject subjectOf(Case& test, ProbeFile& file);
/// Nothing where the case runs no reference.
std::optional<Subject> referenceOf(Case& test, ProbeFile& file);

Invocation invocationOf(Case& test, ProbeFile& file, const Subject& subject,
                        const std::optional<Subject>& reference, unsigned mostSharedBytes);

/// What "max" stands for, by the recorded limits of the case's target.
unsigned mostSharedBytesOnRecord(const Case& test, const Subject& subject);

}  // namespace gb10::probe_file
