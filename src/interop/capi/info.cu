// LAPACK's conventions on the device, as info.rs has them on the host. A thread takes one item.

constexpr int NOT_FINITE = 1000000001, UNCONVERGED = 1000000002, UNMET = 1000000003, BAD_PIVOT = -6;

struct Column {
  i64 first, is_listed, inner_len, outer_step, inner_step, len, stride;

  template <class T>
  __device__ T& at(i64 item, int k) const {
    const i64 start = is_listed       ? reinterpret_cast<const i64*>(first)[item]
                      : inner_len == 1 ? first + item * outer_step
                                       : first + item / inner_len * outer_step + item % inner_len * inner_step;
    return *reinterpret_cast<T*>(start + k * stride);
  }
};

enum Rule { FAILURES, BAD_PIVOTS, ZERO, NOT_POSITIVE };

struct Report {
  i64 rule, before, is_in_blocks;
  Column diagonal, pivots, info;
};

template <class T>
__device__ int info_of(const Report& report, i64 item, Status status) {
  if (report.rule == ZERO || report.rule == NOT_POSITIVE) {
    for (int k = 0; k < report.diagonal.len; k++)
      if (const T own = report.diagonal.at<T>(item, k); report.rule == ZERO ? is_zero(own) : !(detail::re(own) > 0)) return k + 1;
    return 0;
  }
  if (status.cause() == Cause::bad_pivot) return BAD_PIVOT;
  if (report.rule == BAD_PIVOTS) return 0;
  switch (status.cause()) {
    case Cause::indefinite: return report.before + status.position() + 1;
    case Cause::singular:
    case Cause::rank_deficient: return status.position() + 1;
    case Cause::non_finite: return NOT_FINITE;
    case Cause::unconverged: return UNCONVERGED;
    // The first kind of failure that has a chain's message is that of a loop.
    default: return status.code % 32 == 7 ? UNCONVERGED : UNMET;
  }
}

// `codes` and `run` are those of `detail::report`.
template <class T>
__device__ void report_info(auto& team, auto codes, u64 run, auto... words) {
  const Report report{words...};
  const int order = report.pivots.len;
  bool is_second = false;
  for (int k = 0; k < order; k++) {
    int& pivot = report.pivots.at<int>(team.index, k);
    const bool is_first = report.is_in_blocks && !is_second && pivot >= order;
    const int row = pivot + 1 - (is_first ? order : 0);
    pivot = is_first || is_second ? -row : row, is_second = is_first;
  }
  const bool has_failed = codes.size > 0 && detail::is_of_run(codes[0], run) && detail::is_of_run(codes[1 + team.index], run);
  report.info.at<int>(team.index, 0) = has_failed ? info_of<T>(report, team.index, Status{codes[1 + team.index] % (1 << detail::CODE_BITS)}) : 0;
}

__device__ void count_from_zero(auto& team, i64 is_in_blocks, i64 most, auto... words) {
  const struct { Column from, to; } both{words...};
  const int len = both.from.len;
  bool is_second = false;
  for (int k = 0; k < len; k++) {
    const int pivot = both.from.template at<int>(team.index, k);
    const u32 row = (pivot < 0 ? -u32(pivot) : u32(pivot)) - 1;
    const bool is_in_block = is_in_blocks && pivot < 0;
    const bool is_sound = row < most && (is_in_block ? is_second || k + 1 < len : pivot > 0 && !is_second);
    is_second = is_in_block && !is_second;
    both.to.template at<u32>(team.index, k) = is_sound ? row + (is_second ? len : 0) : ~0u;
  }
}
