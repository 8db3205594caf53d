! Multiplies a batch of matrices by one shared matrix, and checks that against matmul.
! docs/c.md says how to build it.
program products
  use, intrinsic :: iso_c_binding
  implicit none (type, external)

  interface
    integer(c_int) function teamblas_dgemm_batch_strided(ctx, layout, transa, transb, m, n, k, alpha, &
        a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) bind(c)
      import :: c_ptr, c_int, c_int64_t, c_double
      type(c_ptr), value :: ctx
      integer(c_int), value :: layout, transa, transb
      integer(c_int64_t), value :: m, n, k, lda, stride_a, ldb, stride_b, ldc, stride_c, batch
      real(c_double), value :: alpha, beta
      real(c_double), intent(in) :: a(*), b(*)
      real(c_double), intent(inout) :: c(*)
    end function
  end interface

  integer(c_int), parameter :: col_major = 102, no_trans = 111, trans = 112
  integer(c_int64_t), parameter :: m = 4, n = 3, k = 5, batch = 1000, shared = 0
  real(c_double), allocatable :: a(:, :, :), b(:, :), c(:, :, :)
  integer(c_int64_t) :: item

  allocate (a(m, k, batch), b(n, k), c(m, n, batch))
  call random_number(a)
  call random_number(b)

  ! C(:, :, item) = A(:, :, item) * transpose(B). A null context is the CPU.
  if (teamblas_dgemm_batch_strided(c_null_ptr, col_major, no_trans, trans, m, n, k, 1.0_c_double, &
      a, m, m * k, b, n, shared, 0.0_c_double, c, m, m * n, batch) /= 0) error stop 'the call was refused'

  do item = 1, batch
    if (.not. all(abs(c(:, :, item) - matmul(a(:, :, item), transpose(b))) < 1e-14_c_double)) error stop 'a product is wrong'
  end do
  print '(i0, a)', batch, ' products are right'
end program
