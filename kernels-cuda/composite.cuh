// The routines that are made of others. A test in src/backend/cuda/routines/call.rs prints this file from
// their steps in src/descriptor/composite.rs.
#pragma once
#include "jacobi.cuh"
#include "product.cuh"

namespace teamblas::detail {

template <class Team, class Y0, class Y1, class Y2, class Y3, class Y4, class Y5>
__device__ __forceinline__ Status generalised_eigh(const Team& team, const Y0& y0, const Y1& y1, const Y2& y2, const Y3& y3, const Y4& y4, const Y5& y5) {
  using T = typename Y0::Value;
  Status status;
  {
    const auto x0 = y1; const auto x1 = y4;
    detail::mirror(team, x0, x1);
  }
  {
    const auto x0 = y4;
    status.note(detail::cholesky(team, x0));
  }
  {
    const auto x0 = y0; const auto x1 = y5;
    detail::mirror(team, x0, x1);
  }
  {
    const auto x0 = y4; const auto x1 = y5;
    status.note(detail::trsm(team, false, false, from_real<T>(1), x0, x1));
  }
  {
    const auto x0 = y4.conj(); const auto x1 = y5.t();
    status.note(detail::trsm(team, false, false, from_real<T>(1), x0, x1));
  }
  {
    const auto x0 = y5; const auto x1 = y2; const auto x2 = y3;
    status.note(detail::eigh(team, false, detail::resolved(team, x0), x1, x2));
  }
  {
    const auto x0 = y4.t().conj(); const auto x1 = y3;
    status.note(detail::trsm(team, true, false, from_real<T>(1), x0, x1));
  }
  return status;
}

template <class Team, class Y0, class Y1, class Y2, class Y3, class Y4, class Y5>
__device__ __forceinline__ Status polar_of_tall(const Team& team, const Y0& y0, const Y1& y1, const Y2& y2, const Y3& y3, const Y4& y4, const Y5& y5) {
  using T = typename Y0::Value;
  Status status;
  {
    const auto x0 = y0; const auto x1 = y3; const auto x2 = y4; const auto x3 = y5;
    detail::copy(team, x0, x1); status.note(detail::svd(team, x1, x2, x3));
  }
  {
    const auto x0 = y3; const auto x1 = y5.conj(); const auto x2 = y1;
    detail::integrate<4, 4, 4>(team, from_real<T>(1), x0, detail::absent<T>(), 1, x1, from_real<T>(0), x2);
  }
  {
    const auto x0 = y1.t().conj(); const auto x1 = y0.t(); const auto x2 = y2;
    detail::integrate<4, 4, 4>(team, from_real<T>(1), x0, detail::absent<T>(), 1, x1, from_real<T>(0), x2);
  }
  {
    const auto x0 = y2; const auto x1 = y2;
    detail::mirror(team, x0, x1);
  }
  return status;
}

template <class Team, class Y0, class Y1, class Y2, class Y3, class Y4, class Y5>
__device__ __forceinline__ Status polar_of_wide(const Team& team, const Y0& y0, const Y1& y1, const Y2& y2, const Y3& y3, const Y4& y4, const Y5& y5) {
  using T = typename Y0::Value;
  Status status;
  {
    const auto x0 = y0.t().conj(); const auto x1 = y5; const auto x2 = y4; const auto x3 = y3;
    detail::copy(team, x0, x1); status.note(detail::svd(team, x1, x2, x3));
  }
  {
    const auto x0 = y3; const auto x1 = y5.conj(); const auto x2 = y1;
    detail::integrate<4, 4, 4>(team, from_real<T>(1), x0, detail::absent<T>(), 1, x1, from_real<T>(0), x2);
  }
  {
    const auto x0 = y1.t().conj(); const auto x1 = y0.t(); const auto x2 = y2;
    detail::integrate<4, 4, 4>(team, from_real<T>(1), x0, detail::absent<T>(), 1, x1, from_real<T>(0), x2);
  }
  {
    const auto x0 = y2; const auto x1 = y2;
    detail::mirror(team, x0, x1);
  }
  return status;
}

}  // namespace teamblas::detail
