! What the Fortran module adds to the C interface: sections, orders, optional arguments and errors. The C test checks the
! routines' results. It runs in the project's root.
program module
  use, intrinsic :: iso_c_binding
  use teamblas
  implicit none (type, external)
  integer, parameter :: sp = c_float, dp = c_double

  call sections_are_not_copied()
  call every_order_gives_the_same()
  call each_kind_of_parameter_is_passed()
  call pointers_find_their_items()
  call errors_write_nothing()
  call a_chain_takes_every_kind_of_argument()
  print '(3a)', 'the module of teamblas ', TEAMBLAS_VERSION, ' is right'

contains

  subroutine check(holds, claim)
    logical, intent(in) :: holds
    character(*), intent(in) :: claim
    if (.not. holds) error stop claim//'; last error: '//teamblas_last_error()
  end subroutine

  subroutine check_refused(stat, cause)
    integer, intent(in) :: stat
    character(*), intent(in) :: cause
    call check(stat == TEAMBLAS_BAD_ARGUMENT, cause)
    call check(index(teamblas_last_error(), cause) > 0, cause)
  end subroutine

  logical function near(found, expected)
    real(dp), intent(in) :: found(:), expected(:)
    near = all(abs(found - expected) <= 1e-12_dp * (1 + abs(expected)))
  end function

  subroutine sections_are_not_copied()
    real(dp) :: a(0:6, 5, -1:7), c(4, 6, 9), expected(4, 6, 9), x(3, 2, 4), norms(2, 4)
    integer :: e
    call random_number(a)
    call random_number(c)
    expected = c
    do e = 1, 5
      expected(3:1:-1, ::3, 2 * e - 1) = 2 * matmul(a(::3, 2:, e), a(2:5, 5:4:-1, 7)) + c(3:1:-1, ::3, 2 * e - 1)
    end do
    call teamblas_gemm('N', 'n', 2.0_dp, a(::3, 2:, 1:5), a(2:5, 5:4:-1, 7), 1.0_dp, c(3:1:-1, ::3, ::2))
    call check(near([c], [expected]), 'a product of sections')

    call random_number(x)
    call teamblas_nrm2(x, norms)
    call check(near([norms], [norm2(x, dim=1)]), 'two axes count the items')
    call teamblas_nrm2(x(:, :, 2:1), norms(:, 2:1))
    call teamblas_nrm2(x(2:1, 1, 1), norms(1, 1))
    call check(near(norms(1:1, 1), [0.0_dp]), 'empty arrays')
  end subroutine

  subroutine every_order_gives_the_same()
    real(dp) :: a(3, 3, 5), b(3, 5), x(3, 5), first(5, 3, 3), x_first(5, 3), reversed(3, 3, 5), x_reversed(3, 5), factors(3, 3, 5)
    integer :: ipiv(3, 5), ipiv_first(5, 3), info(5), e
    call random_number(a)
    call random_number(b)
    a(2, 1, :) = 9
    a(:, 2, 4) = 0
    first = reshape(a, shape(first), order=[2, 3, 1])
    reversed = reshape(a, shape(a), order=[2, 1, 3])
    factors = a
    x = b
    x_reversed = b
    x_first = transpose(b)
    call teamblas_gesv(factors, ipiv, x, info)
    call check(all(info == [0, 0, 0, 2, 0]) .and. all(ipiv(1, :) == 2), 'info and pivots')
    call teamblas_gesv(first, ipiv_first, x_first, info, TEAMBLAS_BATCH_FIRST)
    call check(all(info == [0, 0, 0, 2, 0]) .and. all(transpose(ipiv_first) == ipiv), 'the batch first')
    call teamblas_gesv(reversed, ipiv, x_reversed, info, TEAMBLAS_REVERSED)
    do e = 1, 3
      call check(near(matmul(a(:, :, e), x(:, e)) / 1e3_dp, b(:, e) / 1e3_dp), 'a solution')
      call check(near(x_first(e, :), x(:, e)) .and. near(x_reversed(:, e), x(:, e)), 'the solutions of each order')
    end do
  end subroutine

  subroutine each_kind_of_parameter_is_passed()
    complex(sp) :: a(2, 2), gram(2, 2)
    real(sp) :: w(2)
    real(dp) :: band(3, 2), plain(2, 2), column(2)
    integer :: info, ipiv(2), rank
    type(teamblas_context) :: ctx
    call teamblas_create_cpu(ctx, 2)
    a = reshape([(2, 0), (0, 1), (0, -1), (2, 0)], [2, 2])
    gram = 0
    call teamblas_herk('L', 'N', 2.0_sp, a, 0.0_sp, gram, ctx=ctx)
    call teamblas_heev('N', 'L', gram, w, info, ctx=ctx)
    call check(all(abs(w - [2, 18]) < 1e-4) .and. info == 0, 'real scalars, and the name of a complex form')
    call teamblas_destroy(ctx)

    band = reshape([0, 1, 4, 0, 3, 0], [3, 2])
    call teamblas_gbtrf(1, 0, band, ipiv, info)
    call check(all(ipiv == 2) .and. info == 0, 'the widths of a band')
    plain = reshape([1, 4, 2, 3], [2, 2])
    call teamblas_getrf(plain, info=info)
    call check(near([plain], [1.0_dp, 4.0_dp, 2.0_dp, -5.0_dp]), 'no pivoting')
    plain = 1
    column = [1, 3]
    call teamblas_gelsy(plain, column, 0.0_dp, rank, info)
    call check(near(column, [1.0_dp, 1.0_dp]) .and. rank == 1, 'a tolerance')
  end subroutine

  ! The items are taken backwards, and each is the corner of a larger array.
  subroutine pointers_find_their_items()
    real(dp), target :: a(4, 3, 5), b(3, 5), x(6, 5)
    complex(dp), target :: z(2, 2, 2), w(2, 2)
    real(dp) :: original(4, 3, 5), given(3, 5)
    type(c_ptr) :: as(5), bs(5), xs(5)
    integer :: ipiv(3, 5), info(5), stat, e
    call random_number(a)
    call random_number(b)
    a(:, 2, 4) = 0
    original = a
    given = b
    as = [(c_loc(a(1, 1, e)), e=5, 1, -1)]
    bs = [(c_loc(b(1, e)), e=5, 1, -1)]
    xs = [(c_loc(x(1, e)), e=5, 1, -1)]

    x = 1
    call teamblas_dgemv_batched('T', 3, 3, 2.0_dp, as, 4, bs, 1, 3.0_dp, xs, 2, 5)
    call check(near([x(::2, :)], [(2 * matmul(b(:, e), a(:3, :, e)) + 3, e=1, 5)]), 'a product through pointers')
    call teamblas_dgetrf_batched(3, 3, as, 2, ipiv, 5, info, stat=stat)
    call check_refused(stat, 'lda')

    call teamblas_dgetrf_batched(3, 3, as, 4, ipiv, 5, info)
    call check(all(info == [0, 2, 0, 0, 0]), 'the singular item is named by its place among the pointers')
    call teamblas_dgetrs_batched('N', 3, 1, as, 4, ipiv, bs, 3, 5, info)
    do e = 1, 5
      if (e /= 4) call check(norm2(matmul(original(:3, :, e), b(:, e)) - given(:, e)) < 1e-13_dp * norm2(b(:, e)), 'a solve')
    end do

    a(:3, :, 5) = reshape([1, 2, 3, 1, 3, 5, 1, 4, 9], [3, 3])
    call teamblas_dgetrf_batched(3, 3, as, 4, batch=1, info=info)
    call check(near([a(:3, :, 5)], [real(dp) :: 1, 2, 3, 1, 1, 2, 1, 2, 2]), 'LU without pivots')

    z = reshape([(cmplx(e, 3 - e, dp), e=1, 8)], shape(z))
    call teamblas_zgemm_batched('C', 'N', 2, 2, 2, (0.0_dp, 1.0_dp), [c_loc(z(1, 1, 1))], 2, [c_loc(z(1, 1, 2))], 2, &
        (0.0_dp, 0.0_dp), [c_loc(w)], 2, 1)
    call check(all(abs(w - (0, 1) * matmul(conjg(transpose(z(:, :, 1))), z(:, :, 2))) < 1e-12_dp), 'complex scalars')
  end subroutine

  subroutine errors_write_nothing()
    real(dp), target :: a(2, 2, 3), b(3, 3)
    real(dp), pointer :: own(:, :)
    integer :: info(3), stat
    type(teamblas_chain) :: chain
    a = 1
    b = 2
    info = 3
    call teamblas_gesv(a, b=b, info=info, stat=stat)
    call check_refused(stat, 'operand b: expected 2 x 1')
    call teamblas_potrf('X', a, info, stat=stat)
    call check_refused(stat, 'uplo')
    call teamblas_load_chain(chain, 'README.md', stat=stat)
    call check_refused(stat, 'no saved chain')
    call teamblas_run_chain(chain, [teamblas_named(repeat('x', 300), a)], stat=stat)
    call check_refused(stat, 'at most 255')
    call teamblas_allocate(own, [3], stat=stat)
    call check_refused(stat, 'a positive extent for each')
    call teamblas_allocate(own, [2, 3])
    call check(all(shape(own) == [2, 3]) .and. all(lbound(own) == 1) .and. near([own], spread(0.0_dp, 1, 6)), 'zeros')
    call teamblas_memcpy(b, own, stat=stat)
    call check_refused(stat, 'one shape')
    call teamblas_memcpy(b(:2, :), own, stat=stat)
    call check_refused(stat, 'no gaps')
    call teamblas_deallocate(b, stat=stat)
    call check_refused(stat, 'is not from teamblas_malloc')
    call teamblas_deallocate(own)
    call check(near([a, b], [spread(1.0_dp, 1, 12), spread(2.0_dp, 1, 9)]) .and. all(info == 3), 'nothing is written')
  end subroutine

  ! tests/c/chains.inc has the same numbers.
  subroutine a_chain_takes_every_kind_of_argument()
    real(dp), target :: u(4), weights(2), total(3, 2), ordered(4), atomic(4), matrix(10), reduced(2, 5)
    real(sp), target :: rounded(2, 3)
    integer, target :: material(3)
    integer(c_int64_t), target :: places(2, 2)
    integer :: info(3), stat
    integer, pointer :: row_starts(:), columns(:)
    type(teamblas_map) :: cells, signed
    type(teamblas_pattern) :: pattern
    type(teamblas_chain) :: chain
    type(teamblas_argument) :: given(16)
    call teamblas_create_map(cells, reshape([1, 2, 2, 3, 3, 4], [2, 3]), 4)
    call teamblas_create_map(signed, int(reshape([0, 1, 1, 2, 2, 3], [2, 3]), c_int64_t), 4_c_int64_t, &
        signs=reshape([1, 1, -1, 1, 1, 1], [2, 3]))
    call teamblas_create_pattern(pattern, cells, cells)
    call teamblas_get_pattern(pattern, row_starts, columns)
    call check(all(row_starts == [0, 2, 5, 8, 10]) .and. all(columns == [0, 1, 0, 1, 2, 1, 2, 3, 2, 3]), 'the pattern')
    call teamblas_load_chain(chain, 'tests/saved/version-1/ports.json')
    u = [1, 2, 3, 4]
    weights = [1, 10]
    material = [0, 50, 0]
    total = 100
    ordered = 7
    atomic = 0
    matrix = 0
    given = [teamblas_scalar('factor', u(2)), teamblas_named('u', u, cells), teamblas_named('weights', weights), &
        teamblas_named('material', material), teamblas_named('rounded', rounded), &
        teamblas_named('total', total, order=TEAMBLAS_BATCH_FIRST), teamblas_named('ordered', ordered, cells, overwrites=.true.), &
        teamblas_named('atomic', atomic, signed), teamblas_named('matrix', matrix, pattern=pattern), &
        teamblas_named('sum', reduced(:, 1)), teamblas_named('least', reduced(:, 2)), teamblas_named('most', reduced(:, 3)), &
        teamblas_named('first', reduced(:, 4)), teamblas_named('first.at', places(1, :)), &
        teamblas_named('last', reduced(:, 5)), teamblas_named('last.at', places(2, :))]
    call teamblas_run_chain(chain, given, info)
    call check(near([total], [102.0_dp, 155.0_dp, 108.0_dp, 140.0_dp, 211.0_dp, 182.0_dp]) .and. all(info == 0), 'an update')
    call check(near([ordered(:2), atomic(1), matrix(2), reduced(1, 1)], [2.0_dp, 95.0_dp, -15.0_dp, 80.0_dp, 65.0_dp]), 'sums')
    call check(all(places(2, :) == 1) .and. abs(rounded(2, 2) - 111) < 1e-3, 'other types')

    u(2) = 1e6_dp
    call teamblas_run_chain(chain, given, stat=stat)
    call check(stat == TEAMBLAS_ITEM_FAILED, 'a failed item')
    call check(index(teamblas_last_error(), 'it is too large') > 0, 'its message')
    call teamblas_destroy(chain)
    call teamblas_destroy(pattern)
    call teamblas_destroy(cells)
    call teamblas_destroy(signed)
  end subroutine
end program
