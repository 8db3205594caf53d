/* Bad arguments give a code and a message, and write nothing. */

static void bad_arguments_write_nothing(void) {
  double *const a = arrays[0], *const c = arrays[2];
  for (int i = 0; i < 8; i++) a[i] = 1, c[i] = 3, ipiv[i] = 3, info[i] = 3;
  REFUSED(teamblas_dgemm_batch_strided(ctx, 0, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "dgemm: layout");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 114, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "transb");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, -1, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, 2), "n: expected at least 0");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 1, 4, a, 2, 4, 0, c, 2, 4, 2), "lda: expected at least 2, found 1");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, -4, a, 2, 4, 0, c, 2, 4, 2), "stride_a");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, NULL, 2, 4, 0, c, 2, 4, 2), "b: view");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 3, 2), "overlap");
  REFUSED(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 1, a, 2, 4, a, 2, 4, 0, c, 2, 4, INT64_MAX), "overflow");
  REFUSED(teamblas_zgemm_batch_strided(ctx, 102, 111, 111, 1, 1, 1, NULL, a, 1, 1, a, 1, 1, NULL, c, 1, 1, 1), "alpha is null");
  REFUSED(teamblas_dgemv_batch_strided(ctx, 102, 111, 2, 2, 1, a, 2, 4, a, 0, 2, 0, c, 1, 2, 2), "incx");
  REFUSED(teamblas_dgemv_batch_strided(ctx, 102, 111, 2, 2, 1, a, 2, 4, a, 1, 2, 0, c, INT64_MIN, 2, 2), "y: view");
  REFUSED(teamblas_dtrsm_batch_strided(ctx, 102, 141, 121, 111, 0, 2, 2, 1, a, 2, 4, c, 2, 4, 2), "diag");
  REFUSED(teamblas_dgetrf_batch_strided(ctx, 2, 2, c, 2, 4, ipiv, 1, 2, info), "ipiv");
  REFUSED(teamblas_dgetrf_batch_strided(ctx, 2, 2, c, 2, 4, ipiv, 2, 2, NULL), "info");
  REFUSED(teamblas_dpotrf_batch_strided(ctx, 'X', 2, c, 2, 4, 2, info), "uplo");
  REFUSED(teamblas_dpotrs_batch_strided(ctx, 'U', 2, 1, a, 2, 4, c, 2, 2, -1, info), "batch");
  if (!is_cuda) REFUSED(teamblas_dgetrs_batch_strided(ctx, 'N', 2, 1, a, 2, 4, ipiv, 2, c, 2, 2, 2, info), "found [3, 3] in item 0");
  if (!is_cuda) REFUSED(teamblas_dgetri_batch_strided(ctx, 2, c, 2, 4, ipiv, 2, 2, info), "found [3, 3] in item 0");
  ipiv[0] = -1, ipiv[1] = 2;
  if (!is_cuda) REFUSED(teamblas_dsytrs_batch_strided(ctx, 'L', 2, 1, a, 2, 4, ipiv, 2, c, 2, 2, 1, info), "pairs of their negatives");
  ipiv[0] = ipiv[1] = 3;
  REFUSED(teamblas_dsytrf_batch_strided(ctx, 'L', 2, c, 2, 4, NULL, 2, 2, info), "ipiv: view");
  REFUSED(teamblas_dsyev_batch_strided(ctx, 'X', 'L', 2, c, 2, 4, a, 2, 2, info), "jobz: expected one of 'N', 'V', found 88 ('X')");
  REFUSED(teamblas_dsyev_batch_strided(ctx, 'V', 'L', 2, c, 2, 4, NULL, 2, 2, info), "w: view");
  REFUSED(teamblas_dsygv_batch_strided(ctx, 2, 'V', 'L', 2, c, 2, 4, a, 2, 4, a, 2, 2, info), "itype: expected 1");
  REFUSED(teamblas_dorgqr_batch_strided(ctx, 1, 2, 1, c, 2, 4, a, 2, 2, info), "m >= n >= k");
  REFUSED(teamblas_dgbtrf_batch_strided(ctx, 1, 2, 0, 0, c, 2, 4, ipiv, 2, 2, info), "must be square");
  REFUSED(teamblas_dgbtrf_batch_strided(ctx, 2, 2, INT64_MAX, INT64_MAX, c, 2, 4, ipiv, 2, 2, info), "ldab");
  REFUSED(teamblas_dgeinv_batched(ctx, 2, NULL, 2, 2, info), "a: view");
  REFUSED(teamblas_dgeinv_batch(ctx, NULL, NULL, NULL, -1, NULL, info), "group_count");
  REFUSED(teamblas_dgeinv_batch(ctx, NULL, NULL, NULL, 1, NULL, info), "group_size is null");
  REFUSED(teamblas_dgemv_batched(ctx, 102, 111, 2, 2, 1, NULL, 2, NULL, -1, 0, NULL, 1, 2), "incx: expected a positive increment");

  const teamblas_array square = {c, TEAMBLAS_F64, TEAMBLAS_BATCH_LAST, 3, {2, 2, 2}, {1, 2, 4}}, codes = {info, TEAMBLAS_I32, 0, 1, {2}, {1}};
  teamblas_array own;
#define CHANGED(array, change) (own = array, own.change, &own)
  REFUSED(teamblas_geinv(ctx, NULL, &codes), "the first array is null");
  REFUSED(teamblas_geinv(ctx, &square, NULL), "info is null");
  REFUSED(teamblas_geinv(ctx, &codes, &codes), "expected a first array of type f32 or f64 or c32 or c64, found i32");
  REFUSED(teamblas_geinv(ctx, &square, CHANGED(codes, extents[0] = 1)), "a: expected [1, 1] items, as info has, found [2, 1]");
  REFUSED(teamblas_geinv(ctx, &square, CHANGED(codes, strides[0] = 0)), "overlap");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, extents[0] = 1), &codes), "a square matrix");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, extents[1] = -2), &codes), "extent: expected at least 0");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, strides[2] = INT64_MIN), &codes), "overflow");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, rank = 6), &codes), "found 6 axes");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, order = 3), &codes), "no order of axes");
  REFUSED(teamblas_geinv(ctx, CHANGED(square, element = 10), &codes), "no type of element");
  REFUSED(teamblas_hetrf(ctx, 'L', &square, &codes, &codes), "expected a first array of type c32 or c64, found f64");
  REFUSED(teamblas_potrs(ctx, 'L', &square, CHANGED(square, element = TEAMBLAS_F32), &codes), "b: expected elements of type f64, found f32");
  REFUSED(teamblas_gesv(ctx, &square, NULL, CHANGED(square, extents[0] = 1), &codes), "operand b: expected 2 x 2");
  REFUSED(teamblas_refuse("a wrapper's own"), "a wrapper's own");

  CHECK(teamblas_dgetrf_batch_strided(ctx, 2, 2, NULL, 2, 4, NULL, 2, 0, NULL) == 0 && teamblas_synchronize(ctx) == 0);
  for (int i = 0; i < 8; i++) CHECK(c[i] == 3 && ipiv[i] == 3 && info[i] == 3);

  CHECK(teamblas_dgemm_batch_strided(ctx, 102, 111, 111, 2, 2, 2, 0, NULL, 2, 4, NULL, 2, 4, 2, c, 2, 4, 2) == 0);
  CHECK(teamblas_dtrsm_batch_strided(ctx, 102, 141, 121, 111, 131, 2, 2, 0, NULL, 2, 4, c, 2, 4, 1) == 0);
  CHECK(teamblas_synchronize(ctx) == 0 && c[3] == 0 && c[4] == 6);
  if (is_cuda) {
    CHECK(teamblas_dgetrs_batch_strided(ctx, 'N', 2, 1, a, 2, 4, ipiv, 2, c, 2, 2, 2, info) == 0);
    CHECK(teamblas_synchronize(ctx) == 0 && info[0] == -6 && info[1] == -6);
  }
}

static void memory_is_checked(void) {
  void *memory = NULL;
  char bytes[9] = {1};
  REFUSED(teamblas_malloc(ctx, &memory, -1), "bytes: expected at least 0");
  CHECK(teamblas_malloc(ctx, &memory, INT64_MAX / 4) == TEAMBLAS_OUT_OF_MEMORY && memory == NULL);
  CHECK(teamblas_malloc(ctx, &memory, 8) == 0 && teamblas_memcpy(ctx, bytes, memory, 8) == 0 && bytes[0] == 0);
  REFUSED(teamblas_memcpy(ctx, (char *)memory + 1, bytes, 8), "to: expected room for 8 bytes, found 7");
  REFUSED(teamblas_memcpy(ctx, bytes, bytes + 1, 8), "overlap");
  REFUSED(teamblas_memcpy(ctx, bytes, NULL, 8), "from is null");
  REFUSED(teamblas_free(ctx, bytes), "is not from teamblas_malloc");
  CHECK(teamblas_free(ctx, memory) == 0 && teamblas_free(ctx, NULL) == 0);
  REFUSED(teamblas_free(ctx, memory), "has been freed");
}
