// The device header: all that a team kernel or a fused chain may use. docs/cuda-teams.md describes it.
#pragma once
#include "launch.cuh"
#include "reduce.cuh"
#include "team.cuh"
#include "view.cuh"
