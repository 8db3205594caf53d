// A thread takes one entry of a list, for all variables. For each message, `table` has its start in the
// lists, its cells, and its start in a buffer.
constexpr int VARIABLES = 3;

// Calls both(variable, its place in the fields, its place in a buffer).
__device__ void places(int entry, auto table, auto cells, i64 field_size, const auto& both) {
  int message = 0;
  while (entry >= table(message, 0) + table(message, 1)) message++;
  const int cell = cells[entry], first = table(message, 2) + entry - table(message, 0), len = table(message, 1);
#pragma unroll
  for (int v = 0; v < VARIABLES; v++) both(v, v * field_size + cell, first + v * len);
}

__device__ void pack(auto& team, auto table, auto send, auto fields, auto outgoing) {
  f64 values[VARIABLES];
  int targets[VARIABLES];
  places(team.index, table, send, fields.size / VARIABLES, [&](int v, i64 cell, int at) { values[v] = fields[cell], targets[v] = at; });
  for (int v = 0; v < VARIABLES; v++) outgoing[targets[v]] = values[v];
}

__device__ void unpack(auto& team, auto table, auto receive, auto fields, auto incoming) {
  f64 values[VARIABLES];
  i64 targets[VARIABLES];
  places(team.index, table, receive, fields.size / VARIABLES, [&](int v, i64 cell, int at) { values[v] = incoming[at], targets[v] = cell; });
  for (int v = 0; v < VARIABLES; v++) fields[targets[v]] = values[v];
}
