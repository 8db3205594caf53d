! Multiplies a batch of matrices by one shared matrix, and checks that against matmul. docs/fortran.md says how to build it.
program products
  use, intrinsic :: iso_fortran_env, only: real64
  use teamblas
  implicit none (type, external)

  integer, parameter :: m = 4, n = 3, k = 5, nelem = 1000
  real(real64), allocatable :: a(:, :, :), b(:, :), c(:, :, :)
  integer :: e

  allocate (a(nelem, m, k), b(n, k), c(nelem, m, n))
  call random_number(a)
  call random_number(b)

  ! c(e, :, :) = a(e, :, :) * transpose(b). Without the order, the last axis would count the elements.
  call teamblas_gemm('N', 'T', 1.0_real64, a, b, 0.0_real64, c, order=TEAMBLAS_BATCH_FIRST)

  do e = 1, nelem
    if (.not. all(abs(c(e, :, :) - matmul(a(e, :, :), transpose(b))) < 1e-14_real64)) error stop 'a product is wrong'
  end do
  print '(i0, a)', nelem, ' products are right'
end program
