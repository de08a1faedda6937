#include "parshall/base/cgroup.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace parshall::testing {
namespace {

class Cgroups : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text << '\n';
  }
  ControlGroups Read() const { return ControlGroups(root_); }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("parshall-cgroups-" + std::to_string(getpid()));
};

TEST_F(Cgroups, NoneMeansNoLimit) {
  EXPECT_EQ(Read().MemoryBytes(), std::nullopt);
  EXPECT_EQ(Read().Cores(), std::nullopt);
}

TEST_F(Cgroups, Version2TakesTheTightestAncestor) {
  Write("proc/self/cgroup", "0::/jobs/a:b/step");
  Write("proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  Write("sys/fs/cgroup/jobs/a:b/step/memory.max", "max");
  Write("sys/fs/cgroup/jobs/a:b/step/cpu.max", "max 100000");
  Write("sys/fs/cgroup/other/memory.max", "5");
  EXPECT_EQ(Read().MemoryBytes(), std::nullopt);
  EXPECT_EQ(Read().Cores(), std::nullopt);

  Write("sys/fs/cgroup/jobs/a:b/memory.max", "9000");
  Write("sys/fs/cgroup/jobs/memory.max", "7000");
  Write("sys/fs/cgroup/jobs/a:b/cpu.max", "250000 100000");
  Write("sys/fs/cgroup/jobs/cpu.max", "800000 100000");
  EXPECT_EQ(Read().MemoryBytes(), 7000);
  EXPECT_EQ(Read().Cores(), 3);

  Write("sys/fs/cgroup/jobs/a:b/step/memory.high", "6000");
  EXPECT_EQ(Read().MemoryBytes(), 6000);
}

TEST_F(Cgroups, Version1HasAGroupForEachController) {
  Write("proc/self/cgroup", "5:cpuset:/x\n4:memory:/slurm/job\n2:cpu,cpuacct:/batch\n0::/");
  Write("proc/self/mountinfo",
        "37 36 0:33 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
        "38 36 0:34 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
        "40 36 0:36 / /cg/my\\040memory rw - cgroup cgroup rw,memory\n"
        "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw");
  Write("cg/my memory/memory.limit_in_bytes", "9223372036854771712");
  Write("cg/my memory/slurm/memory.limit_in_bytes", "8000");
  Write("cg/my memory/slurm/job/memory.limit_in_bytes", "9000");
  Write("cg/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  Write("cg/cpu,cpuacct/cpu.cfs_period_us", "100000");
  Write("cg/cpu,cpuacct/batch/cpu.cfs_quota_us", "50000");
  Write("cg/cpu,cpuacct/batch/cpu.cfs_period_us", "100000");
  EXPECT_EQ(Read().MemoryBytes(), 8000);
  EXPECT_EQ(Read().Cores(), 1);
}

TEST_F(Cgroups, AContainerSeesItsOwnGroupAtTheMount) {
  Write("proc/self/cgroup", "4:memory:/docker/abc");
  Write("proc/self/mountinfo",
        "40 36 0:36 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "41 36 0:36 /docker/other /mnt ro - cgroup cgroup rw,memory");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000");
  Write("mnt/memory.limit_in_bytes", "5");
  EXPECT_EQ(Read().MemoryBytes(), 4000);

  Write("sys/fs/cgroup/memory/memory.stat", "cache 1\nhierarchical_memory_limit 3000");
  EXPECT_EQ(Read().MemoryBytes(), 3000);
}

}  // namespace
}  // namespace parshall::testing
