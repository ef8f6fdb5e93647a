#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>

namespace sympost::detail {

/// The processors' worth of time that the control group in this folder may use, rounded up.
inline int group_quota(const std::string& folder, bool version_2) {
  double allowed = 0;  // "max" and -1 stand for no limit
  double period = 0;
  if (version_2) {
    std::ifstream(folder + "/cpu.max") >> allowed >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> allowed;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  constexpr int unlimited = std::numeric_limits<int>::max();
  if (allowed <= 0 || period <= 0) return unlimited;
  return static_cast<int>(std::min<double>(std::ceil(allowed / period), unlimited));
}

/// The tightest quota of this process's control groups and those above them, as a container or a
/// service sets it on Linux; the largest `int` if there is none. `root` precedes the system's
/// paths.
inline int cpu_quota(const std::string& root = "") {
  int quota = std::numeric_limits<int>::max();
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + (version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may be told its whole path, and yet have its own group at the mount.
    for (; path.starts_with('/'); path.erase(path.rfind('/'))) {
      quota = std::min(quota, group_quota(mount + path, version_2));
    }
    quota = std::min(quota, group_quota(mount, version_2));
  }
  return quota;
}

}  // namespace sympost::detail
