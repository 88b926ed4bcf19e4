// Work that is kept for later, by a graph or by the kernel that asked for it.
#pragma once

#include <type_traits>
#include <utility>

#include "errors.h"

namespace cuwheel CUWHEEL_PRIVATE {

// It starts with one owner, and deletes itself after the last.
class Counted {
 public:
  virtual ~Counted() = default;
  void retain(size_t count = 1) { owners_ += count; }
  void release(size_t count = 1) {
    if ((owners_ -= count) == 0) delete this;
  }

 private:
  std::atomic<size_t> owners_{1};
};

struct Job : Counted {
  Job* next = nullptr;
  virtual cudaError_t run() = 0;
};

// One owner of a Job.
class Task {
 public:
  explicit Task(Job* job = nullptr) : job_(job) {}
  Task(const Task& other) : job_(other.job_) {
    if (job_) job_->retain();
  }
  Task& operator=(Task other) { return std::swap(job_, other.job_), *this; }
  ~Task() {
    if (job_) job_->release();
  }

  Job* get() const { return job_; }
  cudaError_t operator()() const { return job_ ? job_->run() : cudaSuccess; }

 private:
  Job* job_;
};

template <class Work>
cudaError_t result_of(Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    return work(), cudaSuccess;
  } else {
    return work();
  }
}

template <class Work>
Task task(Work work) {
  struct Kept final : Job {
    Work work;
    explicit Kept(Work&& given) : work(std::move(given)) {}
    cudaError_t run() override { return result_of(work); }
  };
  return Task(new Kept(std::move(work)));
}

// What a grid's threads have asked for. It runs once they have all ended, which CUDA allows.
class Offspring {
 public:
  Fault* const report;

  explicit Offspring(Fault* fault) : report(fault) {}

  void add(const Task& task, bool is_tail) {
    Job* job = task.get();
    job->retain();
    job->next = latest_[is_tail].exchange(job);
  }
  bool any() const { return latest_[false] || latest_[true]; }

  // A child's own children go before its siblings, and tail launches last. This is a loop, as a
  // chain of tail launches may be of any length.
  void run() {
    static thread_local Job* agenda = nullptr;
    static thread_local bool draining = false;
    for (int is_tail = 1; is_tail >= 0; --is_tail) {
      for (Job* job = latest_[is_tail]; job;)
        job = std::exchange(job->next, std::exchange(agenda, job));
    }
    if (std::exchange(draining, true)) return;
    while (agenda) {
      const Task first(std::exchange(agenda, agenda->next));
      if (const auto error = report->code ? cudaSuccess : first()) {
        report->set(error, "a copy or fill that a kernel asked for is invalid");
      }
    }
    draining = false;
  }

 private:
  std::atomic<Job*> latest_[2] = {};
};

}  // namespace cuwheel CUWHEEL_PRIVATE
