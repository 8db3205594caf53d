! teamblas: batched dense linear algebra for many small matrices. tests/bindings generates this file.
!
! A routine takes LAPACK's arguments, less the sizes and the workspace. Options are LAPACK's letters, and arrays may be
! any sections. An array's axes are those of one item, and then one or two that count the items: a(m, n, nelem). An
! input with none of those is shared by all items. Every procedure ends with these optional arguments, where they apply:
!
!   order  TEAMBLAS_BATCH_FIRST for a(nelem, m, n), or TEAMBLAS_REVERSED for a(n, m, nelem).
!   ctx    Where it runs, and so where its arrays are. Without it, that is the CPU.
!   stat   Receives 0, or the code of an error that teamblas_last_error() explains. Without it, an error stops the program.
!
! A routine whose name ends in _batched takes an array of C pointers for each operand, with the sizes of its C form.
module teamblas
  use, intrinsic :: iso_c_binding
  implicit none
  private

  character(*), parameter, public :: TEAMBLAS_VERSION = "0.1.0"
  integer(c_int), parameter, public :: TEAMBLAS_VERSION_MAJOR = 0
  integer(c_int), parameter, public :: TEAMBLAS_VERSION_MINOR = 1
  integer(c_int), parameter, public :: TEAMBLAS_VERSION_PATCH = 0
  integer(c_int), parameter, public :: TEAMBLAS_SUCCESS = 0
  integer(c_int), parameter, public :: TEAMBLAS_BAD_ARGUMENT = 1
  integer(c_int), parameter, public :: TEAMBLAS_OUT_OF_MEMORY = 2
  integer(c_int), parameter, public :: TEAMBLAS_NO_CUDA = 3
  integer(c_int), parameter, public :: TEAMBLAS_CUDA_ERROR = 4
  integer(c_int), parameter, public :: TEAMBLAS_INTERNAL_ERROR = 5
  integer(c_int), parameter, public :: TEAMBLAS_ITEM_FAILED = 6
  integer(c_int), parameter, public :: TEAMBLAS_F32 = 1
  integer(c_int), parameter, public :: TEAMBLAS_F64 = 2
  integer(c_int), parameter, public :: TEAMBLAS_C32 = 3
  integer(c_int), parameter, public :: TEAMBLAS_C64 = 4
  integer(c_int), parameter, public :: TEAMBLAS_I32 = 5
  integer(c_int), parameter, public :: TEAMBLAS_I64 = 6
  integer(c_int), parameter, public :: TEAMBLAS_U8 = 7
  integer(c_int), parameter, public :: TEAMBLAS_U32 = 8
  integer(c_int), parameter, public :: TEAMBLAS_U64 = 9
  integer(c_int), parameter, public :: TEAMBLAS_BATCH_FIRST = 0
  integer(c_int), parameter, public :: TEAMBLAS_BATCH_LAST = 1
  integer(c_int), parameter, public :: TEAMBLAS_REVERSED = 2
  integer(c_int), parameter, public :: TEAMBLAS_MAX_RANK = 8
  integer(c_int), parameter, public :: TEAMBLAS_INFO_NOT_FINITE = 1000000001
  integer(c_int), parameter, public :: TEAMBLAS_INFO_UNCONVERGED = 1000000002
  integer(c_int), parameter, public :: TEAMBLAS_INFO_UNMET = 1000000003
  integer(c_int), parameter, public :: TEAMBLAS_INFO_BAD_PIVOT = -6
  integer(c_int), parameter, public :: TEAMBLAS_ROW_MAJOR = 101
  integer(c_int), parameter, public :: TEAMBLAS_COL_MAJOR = 102
  integer(c_int), parameter, public :: TEAMBLAS_NO_TRANS = 111
  integer(c_int), parameter, public :: TEAMBLAS_TRANS = 112
  integer(c_int), parameter, public :: TEAMBLAS_CONJ_TRANS = 113
  integer(c_int), parameter, public :: TEAMBLAS_UPPER = 121
  integer(c_int), parameter, public :: TEAMBLAS_LOWER = 122
  integer(c_int), parameter, public :: TEAMBLAS_NON_UNIT = 131
  integer(c_int), parameter, public :: TEAMBLAS_UNIT = 132
  integer(c_int), parameter, public :: TEAMBLAS_LEFT = 141
  integer(c_int), parameter, public :: TEAMBLAS_RIGHT = 142

  type, public :: teamblas_context
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: teamblas_map
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: teamblas_pattern
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: teamblas_chain
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: c_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: element = 0, order = TEAMBLAS_BATCH_LAST, rank = 0
    integer(c_int64_t) :: extents(TEAMBLAS_MAX_RANK) = 0, strides(TEAMBLAS_MAX_RANK) = 0
  end type

  type, bind(c) :: c_argument
    type(c_ptr) :: name = c_null_ptr
    type(c_array) :: array
    type(c_ptr) :: map = c_null_ptr, pattern = c_null_ptr
    integer(c_int) :: overwrites = 0
  end type

  ! What a chain is given for one parameter. teamblas_named and teamblas_scalar make one.
  type, public :: teamblas_argument
    private
    character(kind=c_char, len=256) :: name = c_null_char
    type(c_argument) :: given
    logical :: is_scalar = .false.
    integer(c_int64_t) :: scalar(2) = 0
  end type

  public :: teamblas_last_error, teamblas_create_cpu, teamblas_create_cuda, teamblas_set_stream, teamblas_synchronize
  public :: teamblas_destroy, teamblas_allocate, teamblas_deallocate, teamblas_memcpy
  public :: teamblas_create_map, teamblas_create_pattern, teamblas_get_pattern
  public :: teamblas_load_chain, teamblas_run_chain, teamblas_named, teamblas_scalar

  interface teamblas_destroy
    module procedure destroy_context, destroy_map, destroy_pattern, destroy_chain
  end interface
  interface teamblas_create_map
    module procedure create_map_i, create_map_l
  end interface
  interface teamblas_allocate
    module procedure allocate_s, allocate_d, allocate_c, allocate_z, allocate_i, allocate_l
  end interface
  interface teamblas_deallocate
    module procedure deallocate_s, deallocate_d, deallocate_c, deallocate_z, deallocate_i, deallocate_l
  end interface
  interface teamblas_memcpy
    module procedure memcpy_s, memcpy_d, memcpy_c, memcpy_z, memcpy_i, memcpy_l
  end interface
  interface teamblas_named
    module procedure named_s, named_d, named_c, named_z, named_i, named_l
  end interface
  interface teamblas_scalar
    module procedure scalar_s, scalar_d, scalar_c, scalar_z, scalar_i, scalar_l
  end interface

  interface
    type(c_ptr) function c_last_error() bind(c, name='teamblas_last_error')
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_refuse(message) bind(c, name='teamblas_refuse')
      import
      character(kind=c_char), intent(in) :: message(*)
    end function
    integer(c_int) function c_create_cpu(ctx, threads) bind(c, name='teamblas_create_cpu')
      import
      type(c_ptr), intent(inout) :: ctx
      integer(c_int), value :: threads
    end function
    integer(c_int) function c_create_cuda(ctx, device, stream) bind(c, name='teamblas_create_cuda')
      import
      type(c_ptr), intent(inout) :: ctx
      integer(c_int), value :: device
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_set_stream(ctx, stream) bind(c, name='teamblas_set_stream')
      import
      type(c_ptr), value :: ctx, stream
    end function
    integer(c_int) function c_synchronize(ctx) bind(c, name='teamblas_synchronize')
      import
      type(c_ptr), value :: ctx
    end function
    integer(c_int) function c_destroy(ctx) bind(c, name='teamblas_destroy')
      import
      type(c_ptr), value :: ctx
    end function
    integer(c_int) function c_malloc(ctx, memory, bytes) bind(c, name='teamblas_malloc')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), intent(inout) :: memory
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int) function c_free(ctx, memory) bind(c, name='teamblas_free')
      import
      type(c_ptr), value :: ctx, memory
    end function
    integer(c_int) function c_memcpy(ctx, to, from, bytes) bind(c, name='teamblas_memcpy')
      import
      type(c_ptr), value :: ctx, to, from
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int) function c_create_map(ctx, map, indices, base, targets, signs) bind(c, name='teamblas_create_map')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), intent(inout) :: map
      type(c_array), intent(in) :: indices, signs
      integer(c_int), value :: base
      integer(c_int64_t), value :: targets
    end function
    integer(c_int) function c_destroy_map(map) bind(c, name='teamblas_destroy_map')
      import
      type(c_ptr), value :: map
    end function
    integer(c_int) function c_create_pattern(ctx, pattern, rows, columns) bind(c, name='teamblas_create_pattern')
      import
      type(c_ptr), value :: ctx, rows, columns
      type(c_ptr), intent(inout) :: pattern
    end function
    integer(c_int) function c_get_pattern(pattern, rows, values, row_starts, columns) bind(c, name='teamblas_get_pattern')
      import
      type(c_ptr), value :: pattern
      integer(c_int64_t), intent(inout) :: rows, values
      type(c_ptr), intent(inout) :: row_starts, columns
    end function
    integer(c_int) function c_destroy_pattern(pattern) bind(c, name='teamblas_destroy_pattern')
      import
      type(c_ptr), value :: pattern
    end function
    integer(c_int) function c_load_chain(ctx, chain, path) bind(c, name='teamblas_load_chain')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), intent(inout) :: chain
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_run_chain(ctx, chain, arguments, count, info) bind(c, name='teamblas_run_chain')
      import
      type(c_ptr), value :: ctx, chain
      type(c_argument), intent(in) :: arguments(*)
      integer(c_int64_t), value :: count
      type(c_array), intent(in) :: info
    end function
    integer(c_int) function c_destroy_chain(chain) bind(c, name='teamblas_destroy_chain')
      import
      type(c_ptr), value :: chain
    end function
  end interface

  ! C = alpha op(A) op(B) + beta C, with C m x n and a depth of k.
  public :: teamblas_gemm
  interface teamblas_gemm
    module procedure sgemm, dgemm, cgemm, zgemm
  end interface
  interface
    integer(c_int) function c_gemm(ctx, transa, transb, alpha, a, b, beta, c) bind(c, name='teamblas_gemm')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: transa, transb
      type(c_ptr), value :: alpha, beta
      type(c_array), intent(in) :: a, b, c
    end function
  end interface

  ! y = alpha op(A) x + beta y, with A m x n. Unlike BLAS, it scales y when x is empty.
  public :: teamblas_gemv
  interface teamblas_gemv
    module procedure sgemv, dgemv, cgemv, zgemv
  end interface
  interface
    integer(c_int) function c_gemv(ctx, trans, alpha, a, x, beta, y) bind(c, name='teamblas_gemv')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      type(c_ptr), value :: alpha, beta
      type(c_array), intent(in) :: a, x, y
    end function
  end interface

  ! Solves op(A) X = alpha B or X op(A) = alpha B in place, for a triangular A and B m x n.
  public :: teamblas_trsm
  interface teamblas_trsm
    module procedure strsm, dtrsm, ctrsm, ztrsm
  end interface
  interface
    integer(c_int) function c_trsm(ctx, side, uplo, trans, diag, alpha, a, b) bind(c, name='teamblas_trsm')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: side, uplo, trans, diag
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: a, b
    end function
  end interface

  ! B = alpha op(A) B or B = alpha B op(A), for a triangular A and B m x n.
  public :: teamblas_trmm
  interface teamblas_trmm
    module procedure strmm, dtrmm, ctrmm, ztrmm
  end interface
  interface
    integer(c_int) function c_trmm(ctx, side, uplo, trans, diag, alpha, a, b) bind(c, name='teamblas_trmm')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: side, uplo, trans, diag
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: a, b
    end function
  end interface

  ! C = alpha op(A) op(A)^T + beta C on one triangle, with op(A) n x k.
  public :: teamblas_syrk
  interface teamblas_syrk
    module procedure ssyrk, dsyrk, csyrk, zsyrk
  end interface
  interface
    integer(c_int) function c_syrk(ctx, uplo, trans, alpha, a, beta, c) bind(c, name='teamblas_syrk')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo, trans
      type(c_ptr), value :: alpha, beta
      type(c_array), intent(in) :: a, c
    end function
  end interface

  ! C = alpha op(A) op(A)^H + beta C on one triangle, with op(A) n x k.
  public :: teamblas_herk
  interface teamblas_herk
    module procedure cherk, zherk
  end interface
  interface
    integer(c_int) function c_herk(ctx, uplo, trans, alpha, a, beta, c) bind(c, name='teamblas_herk')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo, trans
      real(c_double), value :: alpha, beta
      type(c_array), intent(in) :: a, c
    end function
  end interface

  ! A = alpha x y^T + A, with A m x n.
  public :: teamblas_ger
  interface teamblas_ger
    module procedure sger, dger, cgeru, zgeru
  end interface
  public :: teamblas_geru
  interface teamblas_geru
    module procedure sger, dger, cgeru, zgeru
  end interface
  interface
    integer(c_int) function c_ger(ctx, alpha, x, y, a) bind(c, name='teamblas_ger')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: x, y, a
    end function
  end interface

  ! A = alpha x y^H + A, with A m x n.
  public :: teamblas_gerc
  interface teamblas_gerc
    module procedure cgerc, zgerc
  end interface
  interface
    integer(c_int) function c_gerc(ctx, alpha, x, y, a) bind(c, name='teamblas_gerc')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: x, y, a
    end function
  end interface

  ! C(i, j) = alpha times the sum of A(i, p, d) w(p) B(j, p, d), plus beta C(i, j), with C m x n. All are column-major,
  ! and A(i, p, d) is in column p + points d.
  public :: teamblas_integrate
  interface teamblas_integrate
    module procedure sintegrate, dintegrate, cintegrate, zintegrate
  end interface
  interface
    integer(c_int) function c_integrate(ctx, alpha, a, w, b, beta, c) bind(c, name='teamblas_integrate')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha, beta
      type(c_array), intent(in) :: a, w, b, c
    end function
  end interface

  ! B = alpha op(A), with A m x n.
  public :: teamblas_omatcopy
  interface teamblas_omatcopy
    module procedure somatcopy, domatcopy, comatcopy, zomatcopy
  end interface
  interface
    integer(c_int) function c_omatcopy(ctx, trans, alpha, a, b) bind(c, name='teamblas_omatcopy')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: a, b
    end function
  end interface

  ! y = alpha x + y.
  public :: teamblas_axpy
  interface teamblas_axpy
    module procedure saxpy, daxpy, caxpy, zaxpy
  end interface
  interface
    integer(c_int) function c_axpy(ctx, alpha, x, y) bind(c, name='teamblas_axpy')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: x, y
    end function
  end interface

  ! x = alpha x. With alpha = 0, x becomes zero whatever it held.
  public :: teamblas_scal
  interface teamblas_scal
    module procedure sscal, dscal, cscal, zscal
  end interface
  interface
    integer(c_int) function c_scal(ctx, alpha, x) bind(c, name='teamblas_scal')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: x
    end function
  end interface

  ! y = x.
  public :: teamblas_copy
  interface teamblas_copy
    module procedure scopy, dcopy, ccopy, zcopy
  end interface
  interface
    integer(c_int) function c_copy(ctx, x, y) bind(c, name='teamblas_copy')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: x, y
    end function
  end interface

  ! Every entry of x becomes alpha.
  public :: teamblas_fill
  interface teamblas_fill
    module procedure sfill, dfill, cfill, zfill
  end interface
  interface
    integer(c_int) function c_fill(ctx, alpha, x) bind(c, name='teamblas_fill')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: alpha
      type(c_array), intent(in) :: x
    end function
  end interface

  ! Each entry of z is the product of those of x and y.
  public :: teamblas_mul
  interface teamblas_mul
    module procedure smul, dmul, cmul, zmul
  end interface
  interface
    integer(c_int) function c_mul(ctx, x, y, z) bind(c, name='teamblas_mul')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: x, y, z
    end function
  end interface

  ! x^T y.
  public :: teamblas_dot
  interface teamblas_dot
    module procedure sdot, ddot, cdotu, zdotu
  end interface
  public :: teamblas_dotu
  interface teamblas_dotu
    module procedure sdot, ddot, cdotu, zdotu
  end interface
  interface
    integer(c_int) function c_dot(ctx, x, y, result) bind(c, name='teamblas_dot')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: x, y, result
    end function
  end interface

  ! x^H y.
  public :: teamblas_dotc
  interface teamblas_dotc
    module procedure cdotc, zdotc
  end interface
  interface
    integer(c_int) function c_dotc(ctx, x, y, result) bind(c, name='teamblas_dotc')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: x, y, result
    end function
  end interface

  ! The Euclidean norm.
  public :: teamblas_nrm2
  interface teamblas_nrm2
    module procedure snrm2, dnrm2, scnrm2, dznrm2
  end interface
  interface
    integer(c_int) function c_nrm2(ctx, x, result) bind(c, name='teamblas_nrm2')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: x, result
    end function
  end interface

  ! P A = L U in place, with A m x n. With a null ipiv no rows are exchanged. info is 0, or the first k from 1 at which
  ! U(k, k) is zero.
  public :: teamblas_getrf
  interface teamblas_getrf
    module procedure sgetrf, dgetrf, cgetrf, zgetrf
  end interface
  interface
    integer(c_int) function c_getrf(ctx, a, ipiv, info) bind(c, name='teamblas_getrf')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, ipiv, info
    end function
  end interface

  ! Solves op(A) X = B in place from getrf's factors. info is 0, or on CUDA -6 for a pivot out of range.
  public :: teamblas_getrs
  interface teamblas_getrs
    module procedure sgetrs, dgetrs, cgetrs, zgetrs
  end interface
  interface
    integer(c_int) function c_getrs(ctx, trans, a, ipiv, b, info) bind(c, name='teamblas_getrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      type(c_array), intent(in) :: a, ipiv, b, info
    end function
  end interface

  ! getrf and getrs in one pass.
  public :: teamblas_gesv
  interface teamblas_gesv
    module procedure sgesv, dgesv, cgesv, zgesv
  end interface
  interface
    integer(c_int) function c_gesv(ctx, a, ipiv, b, info) bind(c, name='teamblas_gesv')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, ipiv, b, info
    end function
  end interface

  ! Replaces getrf's factors by the inverse. geinv is faster, and needs no factors.
  public :: teamblas_getri
  interface teamblas_getri
    module procedure sgetri, dgetri, cgetri, zgetri
  end interface
  interface
    integer(c_int) function c_getri(ctx, a, ipiv, info) bind(c, name='teamblas_getri')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, ipiv, info
    end function
  end interface

  ! The inverse from getrf's factors, which it leaves as they are.
  public :: teamblas_getri_oop
  interface teamblas_getri_oop
    module procedure sgetri_oop, dgetri_oop, cgetri_oop, zgetri_oop
  end interface
  interface
    integer(c_int) function c_getri_oop(ctx, a, ipiv, ainv, info) bind(c, name='teamblas_getri_oop')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, ipiv, ainv, info
    end function
  end interface

  ! Replaces A by its inverse.
  public :: teamblas_geinv
  interface teamblas_geinv
    module procedure sgeinv, dgeinv, cgeinv, zgeinv
  end interface
  interface
    integer(c_int) function c_geinv(ctx, a, info) bind(c, name='teamblas_geinv')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, info
    end function
  end interface

  ! Replaces A by its inverse, and gives the determinant that it had.
  public :: teamblas_geinv_det
  interface teamblas_geinv_det
    module procedure sgeinv_det, dgeinv_det, cgeinv_det, zgeinv_det
  end interface
  interface
    integer(c_int) function c_geinv_det(ctx, a, det, info) bind(c, name='teamblas_geinv_det')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, det, info
    end function
  end interface

  ! The determinant. A singular item is no failure.
  public :: teamblas_gedet
  interface teamblas_gedet
    module procedure sgedet, dgedet, cgedet, zgedet
  end interface
  interface
    integer(c_int) function c_gedet(ctx, a, det, info) bind(c, name='teamblas_gedet')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, det, info
    end function
  end interface

  ! The determinant as sign * exp(logarithm). A singular item has the sign 0.
  public :: teamblas_gelogdet
  interface teamblas_gelogdet
    module procedure sgelogdet, dgelogdet, cgelogdet, zgelogdet
  end interface
  interface
    integer(c_int) function c_gelogdet(ctx, a, sign, logarithm, info) bind(c, name='teamblas_gelogdet')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, sign, logarithm, info
    end function
  end interface

  ! An estimate of the reciprocal condition number in the 1-norm, from getrf's factors. It finds the norm of A itself.
  public :: teamblas_gecon
  interface teamblas_gecon
    module procedure sgecon, dgecon, cgecon, zgecon
  end interface
  interface
    integer(c_int) function c_gecon(ctx, a, rcond, info) bind(c, name='teamblas_gecon')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, rcond, info
    end function
  end interface

  ! Cholesky in place. info is 0, or the order of the first leading minor that is not positive definite.
  public :: teamblas_potrf
  interface teamblas_potrf
    module procedure spotrf, dpotrf, cpotrf, zpotrf
  end interface
  interface
    integer(c_int) function c_potrf(ctx, uplo, a, info) bind(c, name='teamblas_potrf')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, info
    end function
  end interface

  ! Solves A X = B in place from potrf's factor. info is 0.
  public :: teamblas_potrs
  interface teamblas_potrs
    module procedure spotrs, dpotrs, cpotrs, zpotrs
  end interface
  interface
    integer(c_int) function c_potrs(ctx, uplo, a, b, info) bind(c, name='teamblas_potrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, b, info
    end function
  end interface

  ! As gecon, from potrf's factor.
  public :: teamblas_pocon
  interface teamblas_pocon
    module procedure spocon, dpocon, cpocon, zpocon
  end interface
  interface
    integer(c_int) function c_pocon(ctx, uplo, a, rcond, info) bind(c, name='teamblas_pocon')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, rcond, info
    end function
  end interface

  ! P A P^T = L D L^T or U^T D U in place, for a symmetric A. Both pivots of a block of order 2 in D are negative. Only
  ! our sytrs can use the factors.
  public :: teamblas_sytrf
  interface teamblas_sytrf
    module procedure ssytrf, dsytrf, csytrf, zsytrf
  end interface
  interface
    integer(c_int) function c_sytrf(ctx, uplo, a, ipiv, info) bind(c, name='teamblas_sytrf')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, ipiv, info
    end function
  end interface

  ! Solves A X = B in place from sytrf's factors.
  public :: teamblas_sytrs
  interface teamblas_sytrs
    module procedure ssytrs, dsytrs, csytrs, zsytrs
  end interface
  interface
    integer(c_int) function c_sytrs(ctx, uplo, a, ipiv, b, info) bind(c, name='teamblas_sytrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, ipiv, b, info
    end function
  end interface

  ! As sytrf, for a Hermitian A.
  public :: teamblas_hetrf
  interface teamblas_hetrf
    module procedure chetrf, zhetrf
  end interface
  interface
    integer(c_int) function c_hetrf(ctx, uplo, a, ipiv, info) bind(c, name='teamblas_hetrf')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, ipiv, info
    end function
  end interface

  ! Solves A X = B in place from hetrf's factors.
  public :: teamblas_hetrs
  interface teamblas_hetrs
    module procedure chetrs, zhetrs
  end interface
  interface
    integer(c_int) function c_hetrs(ctx, uplo, a, ipiv, b, info) bind(c, name='teamblas_hetrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: a, ipiv, b, info
    end function
  end interface

  ! A = Q R in place, with A m x n.
  public :: teamblas_geqrf
  interface teamblas_geqrf
    module procedure sgeqrf, dgeqrf, cgeqrf, zgeqrf
  end interface
  interface
    integer(c_int) function c_geqrf(ctx, a, tau, info) bind(c, name='teamblas_geqrf')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, tau, info
    end function
  end interface

  ! A P = Q R in place. Every column is free, whatever jpvt holds. rank counts the leading entries on the diagonal of R that
  ! exceed rcond times the first; an rcond of 0 or less stands for 4 max(m, n) times the precision.
  public :: teamblas_geqp3
  interface teamblas_geqp3
    module procedure sgeqp3, dgeqp3, cgeqp3, zgeqp3
  end interface
  interface
    integer(c_int) function c_geqp3(ctx, a, jpvt, tau, rcond, rank, info) bind(c, name='teamblas_geqp3')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, jpvt, tau, rank, info
      real(c_double), value :: rcond
    end function
  end interface

  ! C = op(Q) C or C op(Q), with C m x n, for the Q of k reflectors from geqrf or geqp3.
  public :: teamblas_ormqr
  interface teamblas_ormqr
    module procedure sormqr, dormqr, cunmqr, zunmqr
  end interface
  public :: teamblas_unmqr
  interface teamblas_unmqr
    module procedure sormqr, dormqr, cunmqr, zunmqr
  end interface
  interface
    integer(c_int) function c_ormqr(ctx, side, trans, a, tau, c, info) bind(c, name='teamblas_ormqr')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: side, trans
      type(c_array), intent(in) :: a, tau, c, info
    end function
  end interface

  ! Replaces A, which is m x n and holds k reflectors, by the first n columns of Q.
  public :: teamblas_orgqr
  interface teamblas_orgqr
    module procedure sorgqr, dorgqr, cungqr, zungqr
  end interface
  public :: teamblas_ungqr
  interface teamblas_ungqr
    module procedure sorgqr, dorgqr, cungqr, zungqr
  end interface
  interface
    integer(c_int) function c_orgqr(ctx, a, tau, info) bind(c, name='teamblas_orgqr')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, tau, info
    end function
  end interface

  ! Minimises |op(A) X - B| for an m x n A of full rank, which is overwritten. B has max(m, n) rows. info is the first column
  ! from 1, or row of a wide op(A), that depends on the earlier ones to within rounding.
  public :: teamblas_gels
  interface teamblas_gels
    module procedure sgels, dgels, cgels, zgels
  end interface
  interface
    integer(c_int) function c_gels(ctx, trans, a, b, info) bind(c, name='teamblas_gels')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      type(c_array), intent(in) :: a, b, info
    end function
  end interface

  ! The least-squares solution of least norm, for an A of any rank, which is overwritten. rcond and rank are those of
  ! geqp3. Unlike LAPACK's, it takes no jpvt.
  public :: teamblas_gelsy
  interface teamblas_gelsy
    module procedure sgelsy, dgelsy, cgelsy, zgelsy
  end interface
  interface
    integer(c_int) function c_gelsy(ctx, a, b, rcond, rank, info) bind(c, name='teamblas_gelsy')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, b, rank, info
      real(c_double), value :: rcond
    end function
  end interface

  ! The eigenvalues of a symmetric or Hermitian A in ascending order. With jobz 'V' the eigenvectors replace A, and with 'N'
  ! A is left as it is.
  public :: teamblas_syev
  interface teamblas_syev
    module procedure ssyev, dsyev, cheev, zheev
  end interface
  public :: teamblas_heev
  interface teamblas_heev
    module procedure ssyev, dsyev, cheev, zheev
  end interface
  interface
    integer(c_int) function c_syev(ctx, jobz, uplo, a, w, info) bind(c, name='teamblas_syev')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: jobz, uplo
      type(c_array), intent(in) :: a, w, info
    end function
  end interface

  ! As syev, for A v = w B v with a positive definite B, which is left as it is. itype must be 1. info is n + k if the
  ! leading minor of order k of B is not positive definite.
  public :: teamblas_sygv
  interface teamblas_sygv
    module procedure ssygv, dsygv, chegv, zhegv
  end interface
  public :: teamblas_hegv
  interface teamblas_hegv
    module procedure ssygv, dsygv, chegv, zhegv
  end interface
  interface
    integer(c_int) function c_sygv(ctx, itype, jobz, uplo, a, b, w, info) bind(c, name='teamblas_sygv')
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: itype
      integer(c_int), value :: jobz, uplo
      type(c_array), intent(in) :: a, b, w, info
    end function
  end interface

  ! A = U diag(s) VT, with A m x n, which is left as it is. A job is 'N' for no vectors or 'S' for min(m, n) of them. It
  ! may be 'A' where that means the same.
  public :: teamblas_gesvd
  interface teamblas_gesvd
    module procedure sgesvd, dgesvd, cgesvd, zgesvd
  end interface
  interface
    integer(c_int) function c_gesvd(ctx, jobu, jobvt, a, s, u, vt, info) bind(c, name='teamblas_gesvd')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: jobu, jobvt
      type(c_array), intent(in) :: a, s, u, vt, info
    end function
  end interface

  ! The polar decomposition A = Q H, with A and Q m x n.
  public :: teamblas_gepolar
  interface teamblas_gepolar
    module procedure sgepolar, dgepolar, cgepolar, zgepolar
  end interface
  interface
    integer(c_int) function c_gepolar(ctx, a, q, h, info) bind(c, name='teamblas_gepolar')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: a, q, h, info
    end function
  end interface

  ! P A = L U in place, for a band in LAPACK's storage of 2 kl + ku + 1 rows. m must be n.
  public :: teamblas_gbtrf
  interface teamblas_gbtrf
    module procedure sgbtrf, dgbtrf, cgbtrf, zgbtrf
  end interface
  interface
    integer(c_int) function c_gbtrf(ctx, kl, ku, ab, ipiv, info) bind(c, name='teamblas_gbtrf')
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: kl, ku
      type(c_array), intent(in) :: ab, ipiv, info
    end function
  end interface

  ! Solves op(A) X = B in place from gbtrf's factors.
  public :: teamblas_gbtrs
  interface teamblas_gbtrs
    module procedure sgbtrs, dgbtrs, cgbtrs, zgbtrs
  end interface
  interface
    integer(c_int) function c_gbtrs(ctx, trans, kl, ku, ab, ipiv, b, info) bind(c, name='teamblas_gbtrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      integer(c_int64_t), value :: kl, ku
      type(c_array), intent(in) :: ab, ipiv, b, info
    end function
  end interface

  ! Cholesky in place, for a band in LAPACK's storage of kd + 1 rows.
  public :: teamblas_pbtrf
  interface teamblas_pbtrf
    module procedure spbtrf, dpbtrf, cpbtrf, zpbtrf
  end interface
  interface
    integer(c_int) function c_pbtrf(ctx, uplo, ab, info) bind(c, name='teamblas_pbtrf')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: ab, info
    end function
  end interface

  ! Solves A X = B in place from pbtrf's factor.
  public :: teamblas_pbtrs
  interface teamblas_pbtrs
    module procedure spbtrs, dpbtrs, cpbtrs, zpbtrs
  end interface
  interface
    integer(c_int) function c_pbtrs(ctx, uplo, ab, b, info) bind(c, name='teamblas_pbtrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: uplo
      type(c_array), intent(in) :: ab, b, info
    end function
  end interface

  ! Solves A X = B in place for a tridiagonal A, with partial pivoting. The three diagonals are left as they are.
  public :: teamblas_gtsv
  interface teamblas_gtsv
    module procedure sgtsv, dgtsv, cgtsv, zgtsv
  end interface
  interface
    integer(c_int) function c_gtsv(ctx, dl, d, du, b, info) bind(c, name='teamblas_gtsv')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: dl, d, du, b, info
    end function
  end interface

  ! LU in place for a block-tridiagonal A with n blocks of order nb on its diagonal. d holds those one above the other, and dl
  ! and du the blocks below and above them. Rows are exchanged within a block only, and its pivots count from its first row.
  public :: teamblas_bttrf
  interface teamblas_bttrf
    module procedure sbttrf, dbttrf, cbttrf, zbttrf
  end interface
  interface
    integer(c_int) function c_bttrf(ctx, dl, d, du, ipiv, info) bind(c, name='teamblas_bttrf')
      import
      type(c_ptr), value :: ctx
      type(c_array), intent(in) :: dl, d, du, ipiv, info
    end function
  end interface

  ! Solves op(A) X = B in place from bttrf's factors.
  public :: teamblas_bttrs
  interface teamblas_bttrs
    module procedure sbttrs, dbttrs, cbttrs, zbttrs
  end interface
  interface
    integer(c_int) function c_bttrs(ctx, trans, dl, d, du, ipiv, b, info) bind(c, name='teamblas_bttrs')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: trans
      type(c_array), intent(in) :: dl, d, du, ipiv, b, info
    end function
  end interface

  public :: teamblas_sgemm_batched, teamblas_dgemm_batched, teamblas_cgemm_batched, teamblas_zgemm_batched
  public :: teamblas_sgemv_batched, teamblas_dgemv_batched, teamblas_cgemv_batched, teamblas_zgemv_batched
  public :: teamblas_strsm_batched, teamblas_dtrsm_batched, teamblas_ctrsm_batched, teamblas_ztrsm_batched
  public :: teamblas_sgetrf_batched, teamblas_dgetrf_batched, teamblas_cgetrf_batched, teamblas_zgetrf_batched
  public :: teamblas_sgetrs_batched, teamblas_dgetrs_batched, teamblas_cgetrs_batched, teamblas_zgetrs_batched
  public :: teamblas_sgetri_oop_batched, teamblas_dgetri_oop_batched, teamblas_cgetri_oop_batched, &
        teamblas_zgetri_oop_batched
  public :: teamblas_sgeinv_batched, teamblas_dgeinv_batched, teamblas_cgeinv_batched, teamblas_zgeinv_batched
  public :: teamblas_spotrf_batched, teamblas_dpotrf_batched, teamblas_cpotrf_batched, teamblas_zpotrf_batched
  public :: teamblas_spotrs_batched, teamblas_dpotrs_batched, teamblas_cpotrs_batched, teamblas_zpotrs_batched
  public :: teamblas_sgeqrf_batched, teamblas_dgeqrf_batched, teamblas_cgeqrf_batched, teamblas_zgeqrf_batched
  public :: teamblas_sgels_batched, teamblas_dgels_batched, teamblas_cgels_batched, teamblas_zgels_batched
contains

  ! Why this thread's last failed call failed.
  function teamblas_last_error() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
    allocate (character(size(letters)) :: message)
    if (size(letters) > 0) message = transfer(letters, message)
  end function

  subroutine finish(code, stat)
    use, intrinsic :: iso_fortran_env, only: error_unit
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: stat
    if (present(stat)) then
      stat = code
    else if (code /= TEAMBLAS_SUCCESS) then
      write (error_unit, '(2a)') 'teamblas: ', teamblas_last_error()
      error stop 1
    end if
  end subroutine

  type(c_ptr) function handle(ctx)
    type(teamblas_context), intent(in), optional :: ctx
    handle = c_null_ptr
    if (present(ctx)) handle = ctx%handle
  end function

  ! A context with its own pool of so many threads, or with 0 one for each core.
  subroutine teamblas_create_cpu(ctx, threads, stat)
    type(teamblas_context), intent(out) :: ctx
    integer, intent(in) :: threads
    integer, intent(out), optional :: stat
    call finish(c_create_cpu(ctx%handle, int(threads, c_int)), stat)
  end subroutine

  ! A context on a device, counted from 0. Without a stream it has the default one.
  subroutine teamblas_create_cuda(ctx, device, stream, stat)
    type(teamblas_context), intent(out) :: ctx
    integer, intent(in) :: device
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_ptr) :: own
    own = c_null_ptr
    if (present(stream)) own = stream
    call finish(c_create_cuda(ctx%handle, int(device, c_int), own), stat)
  end subroutine

  subroutine teamblas_set_stream(ctx, stream, stat)
    type(teamblas_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: stream
    integer, intent(out), optional :: stat
    call finish(c_set_stream(ctx%handle, stream), stat)
  end subroutine

  subroutine teamblas_synchronize(ctx, stat)
    type(teamblas_context), intent(in) :: ctx
    integer, intent(out), optional :: stat
    call finish(c_synchronize(ctx%handle), stat)
  end subroutine

  subroutine destroy_context(ctx)
    type(teamblas_context), intent(inout) :: ctx
    call finish(c_destroy(ctx%handle))
    ctx%handle = c_null_ptr
  end subroutine

  subroutine destroy_map(map)
    type(teamblas_map), intent(inout) :: map
    call finish(c_destroy_map(map%handle))
    map%handle = c_null_ptr
  end subroutine

  subroutine destroy_pattern(pattern)
    type(teamblas_pattern), intent(inout) :: pattern
    call finish(c_destroy_pattern(pattern%handle))
    pattern%handle = c_null_ptr
  end subroutine

  subroutine destroy_chain(chain)
    type(teamblas_chain), intent(inout) :: chain
    call finish(c_destroy_chain(chain%handle))
    chain%handle = c_null_ptr
  end subroutine

  ! A map into vectors of so many targets, from indices on the host such as nodes(8, nelem). They count from 1, and an
  ! entry whose index is 0 gathers 0 and scatters nothing. Each entry is multiplied by its sign, which is 1 or -1.
  subroutine create_map_i(map, indices, targets, signs, order, ctx, stat)
    type(teamblas_map), intent(out) :: map
    integer(c_int32_t), intent(in), target :: indices(..)
    integer, intent(in) :: targets
    integer(c_int32_t), intent(in), target, optional :: signs(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_create_map(handle(ctx), map%handle, array_i(indices, order), 1_c_int, int(targets, c_int64_t), &
        array_i(signs, order)), stat)
  end subroutine

  subroutine create_map_l(map, indices, targets, signs, order, ctx, stat)
    type(teamblas_map), intent(out) :: map
    integer(c_int64_t), intent(in), target :: indices(..)
    integer(c_int64_t), intent(in) :: targets
    integer(c_int32_t), intent(in), target, optional :: signs(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_create_map(handle(ctx), map%handle, array_l(indices, order), 1_c_int, targets, array_i(signs, order)), stat)
  end subroutine

  ! The pattern of a sparse matrix with a row for each target of one map, and a column for each target of the other.
  subroutine teamblas_create_pattern(pattern, rows, columns, ctx, stat)
    type(teamblas_pattern), intent(out) :: pattern
    type(teamblas_map), intent(in) :: rows, columns
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_create_pattern(handle(ctx), pattern%handle, rows%handle, columns%handle), stat)
  end subroutine

  ! Its compressed rows, which count from 0, are in the context's memory, and last as long as the pattern.
  subroutine teamblas_get_pattern(pattern, row_starts, columns, stat)
    type(teamblas_pattern), intent(in) :: pattern
    integer(c_int32_t), pointer, intent(out) :: row_starts(:), columns(:)
    integer, intent(out), optional :: stat
    type(c_ptr) :: tables(2)
    integer(c_int64_t) :: rows, values
    integer(c_int) :: code
    nullify (row_starts, columns)
    code = c_get_pattern(pattern%handle, rows, values, tables(1), tables(2))
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    call c_f_pointer(tables(1), row_starts, [rows + 1])
    call c_f_pointer(tables(2), columns, [values])
  end subroutine

  ! Verifies the chain that is saved in this file, and compiles it for the context.
  subroutine teamblas_load_chain(chain, path, ctx, stat)
    type(teamblas_chain), intent(out) :: chain
    character(*), intent(in) :: path
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_load_chain(handle(ctx), chain%handle, trim(path)//c_null_char), stat)
  end subroutine

  ! info receives a code for each item. Without it, a failed item is an error, with the chain's message.
  subroutine teamblas_run_chain(chain, arguments, info, order, ctx, stat)
    type(teamblas_chain), intent(in) :: chain
    type(teamblas_argument), intent(in), target :: arguments(:)
    integer(c_int32_t), intent(inout), target, optional :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_argument) :: given(size(arguments))
    integer :: k
    do k = 1, size(arguments)
      if (index(arguments(k)%name, c_null_char) == 0) then
        call finish(c_refuse('run_chain: expected names of at most 255 characters'//c_null_char), stat)
        return
      end if
      given(k) = arguments(k)%given
      given(k)%name = c_loc(arguments(k)%name)
      if (arguments(k)%is_scalar) given(k)%array%data = c_loc(arguments(k)%scalar)
    end do
    call finish(c_run_chain(handle(ctx), chain%handle, given, size(given, kind=c_int64_t), array_i(info, order)), stat)
  end subroutine

  ! An array from the address of its first entry, and of the next along each axis.
  type(c_array) function located(at, extents, element, bytes, order) result(array)
    type(c_ptr), intent(in) :: at(0:)
    integer(c_int64_t), intent(in) :: extents(:)
    integer(c_int), intent(in) :: element
    integer, intent(in) :: bytes
    integer, intent(in), optional :: order
    integer :: k
    array = c_array(at(0), element, rank=size(extents))
    if (present(order)) array%order = order
    ! The library refuses an array whose axes are not known.
    if (size(extents) >= size(at)) array%rank = -1
    do k = 1, array%rank
      array%extents(k) = extents(k)
      array%strides(k) = (transfer(at(k), 0_c_intptr_t) - transfer(at(0), 0_c_intptr_t)) / bytes
    end do
  end function

  ! Copies between two arrays of one shape with no gaps.
  integer(c_int) function copied(to, from, bytes, ctx) result(code)
    type(c_array), intent(in) :: to, from
    integer, intent(in) :: bytes
    type(teamblas_context), intent(in), optional :: ctx
    integer(c_int64_t) :: entries
    logical :: are_alike
    integer :: k
    are_alike = to%rank >= 0 .and. to%rank == from%rank .and. all(to%extents == from%extents)
    entries = 1
    do k = 1, to%rank
      if (to%extents(k) > 1 .and. any([to%strides(k), from%strides(k)] /= entries)) are_alike = .false.
      entries = entries * to%extents(k)
    end do
    if (are_alike .or. (entries == 0 .and. all(to%extents == from%extents))) then
      code = c_memcpy(handle(ctx), to%data, from%data, entries * bytes)
    else
      code = c_refuse('memcpy: expected two arrays of one shape, with no gaps'//c_null_char)
    end if
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_s(x, order) result(array)
    real(c_float), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_s(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_F32, storage_size(x) / 8, order)
  end function

  subroutine find_s(x, next, at)
    real(c_float), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_s(x, extents, ctx, stat)
    real(c_float), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_s(x, ctx, stat)
    real(c_float), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_s(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_s(to, from, ctx, stat)
    real(c_float), intent(inout), target :: to(..)
    real(c_float), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_s(to), array_s(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_s(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    real(c_float), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_s(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_s(name, x) result(argument)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_F32
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_d(x, order) result(array)
    real(c_double), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_d(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_F64, storage_size(x) / 8, order)
  end function

  subroutine find_d(x, next, at)
    real(c_double), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_d(x, extents, ctx, stat)
    real(c_double), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_d(x, ctx, stat)
    real(c_double), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_d(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_d(to, from, ctx, stat)
    real(c_double), intent(inout), target :: to(..)
    real(c_double), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_d(to), array_d(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_d(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    real(c_double), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_d(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_d(name, x) result(argument)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_F64
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_c(x, order) result(array)
    complex(c_float_complex), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_c(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_C32, storage_size(x) / 8, order)
  end function

  subroutine find_c(x, next, at)
    complex(c_float_complex), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_c(x, extents, ctx, stat)
    complex(c_float_complex), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_c(x, ctx, stat)
    complex(c_float_complex), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_c(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_c(to, from, ctx, stat)
    complex(c_float_complex), intent(inout), target :: to(..)
    complex(c_float_complex), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_c(to), array_c(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_c(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    complex(c_float_complex), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_c(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_c(name, x) result(argument)
    character(*), intent(in) :: name
    complex(c_float_complex), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_C32
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_z(x, order) result(array)
    complex(c_double_complex), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_z(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_C64, storage_size(x) / 8, order)
  end function

  subroutine find_z(x, next, at)
    complex(c_double_complex), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_z(x, extents, ctx, stat)
    complex(c_double_complex), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_z(x, ctx, stat)
    complex(c_double_complex), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_z(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_z(to, from, ctx, stat)
    complex(c_double_complex), intent(inout), target :: to(..)
    complex(c_double_complex), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_z(to), array_z(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_z(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    complex(c_double_complex), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_z(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_z(name, x) result(argument)
    character(*), intent(in) :: name
    complex(c_double_complex), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_C64
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_i(x, order) result(array)
    integer(c_int32_t), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_i(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_I32, storage_size(x) / 8, order)
  end function

  subroutine find_i(x, next, at)
    integer(c_int32_t), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_i(x, extents, ctx, stat)
    integer(c_int32_t), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_i(x, ctx, stat)
    integer(c_int32_t), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_i(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_i(to, from, ctx, stat)
    integer(c_int32_t), intent(inout), target :: to(..)
    integer(c_int32_t), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_i(to), array_i(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_i(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    integer(c_int32_t), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_i(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_i(name, x) result(argument)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_I32
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  ! It reads no entry, so the array may be on a device.
  type(c_array) function array_l(x, order) result(array)
    integer(c_int64_t), intent(in), target, optional :: x(..)
    integer, intent(in), optional :: order
    type(c_ptr) :: at(0:7)
    integer :: next(15)
    array = c_array()
    if (.not. present(x)) return
    at = c_null_ptr
    next(:rank(x)) = int(min(shape(x, c_int64_t), 2_c_int64_t))
    if (all(next(:rank(x)) > 0)) call find_l(x, next, at)
    array = located(at, shape(x, c_int64_t), TEAMBLAS_I64, storage_size(x) / 8, order)
  end function

  subroutine find_l(x, next, at)
    integer(c_int64_t), intent(in), target :: x(..)
    integer, intent(in) :: next(:)
    type(c_ptr), intent(inout) :: at(0:)
    select rank (x)
    rank (0)
      at(0) = c_loc(x)
    rank (1)
      at(:1) = [c_loc(x(1)), c_loc(x(next(1)))]
    rank (2)
      at(:2) = [c_loc(x(1, 1)), c_loc(x(next(1), 1)), c_loc(x(1, next(2)))]
    rank (3)
      at(:3) = [c_loc(x(1, 1, 1)), c_loc(x(next(1), 1, 1)), c_loc(x(1, next(2), 1)), c_loc(x(1, 1, next(3)))]
    rank (4)
      at(:4) = [c_loc(x(1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1)), c_loc(x(1, next(2), 1, 1)), &
        c_loc(x(1, 1, next(3), 1)), c_loc(x(1, 1, 1, next(4)))]
    rank (5)
      at(:5) = [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1)), c_loc(x(1, 1, 1, next(4), 1)), c_loc(x(1, 1, 1, 1, next(5)))]
    rank (6)
      at(:6) = [c_loc(x(1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1)), c_loc(x(1, next(2), 1, 1, 1, 1)), &
        c_loc(x(1, 1, next(3), 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1)), c_loc(x(1, 1, 1, 1, next(5), 1)), &
        c_loc(x(1, 1, 1, 1, 1, next(6)))]
    rank (7)
      at(:7) = [c_loc(x(1, 1, 1, 1, 1, 1, 1)), c_loc(x(next(1), 1, 1, 1, 1, 1, 1)), &
        c_loc(x(1, next(2), 1, 1, 1, 1, 1)), c_loc(x(1, 1, next(3), 1, 1, 1, 1)), c_loc(x(1, 1, 1, next(4), 1, 1, 1)), &
        c_loc(x(1, 1, 1, 1, next(5), 1, 1)), c_loc(x(1, 1, 1, 1, 1, next(6), 1)), c_loc(x(1, 1, 1, 1, 1, 1, next(7)))]
    end select
  end subroutine

  ! Points x to zeros of these extents in the context's memory. Only this module may use those that are on a device.
  subroutine allocate_l(x, extents, ctx, stat)
    integer(c_int64_t), pointer, intent(inout) :: x(..)
    integer, intent(in) :: extents(:)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_ptr) :: memory
    integer(c_int) :: code
    if (rank(x) /= size(extents) .or. rank(x) < 1 .or. rank(x) > 7 .or. any(extents < 1) .or. product(real(extents)) > 1e17) then
      code = c_refuse('allocate: expected a positive extent for each of 1 to 7 axes, and under 1e17 entries'//c_null_char)
    else
      code = c_malloc(handle(ctx), memory, product(int(extents, c_int64_t)) * (storage_size(x) / 8))
    end if
    call finish(code, stat)
    if (code /= TEAMBLAS_SUCCESS) return
    select rank (x)
    rank (1)
      if (size(extents) == 1) call c_f_pointer(memory, x, extents(:1))
    rank (2)
      if (size(extents) == 2) call c_f_pointer(memory, x, extents(:2))
    rank (3)
      if (size(extents) == 3) call c_f_pointer(memory, x, extents(:3))
    rank (4)
      if (size(extents) == 4) call c_f_pointer(memory, x, extents(:4))
    rank (5)
      if (size(extents) == 5) call c_f_pointer(memory, x, extents(:5))
    rank (6)
      if (size(extents) == 6) call c_f_pointer(memory, x, extents(:6))
    rank (7)
      if (size(extents) == 7) call c_f_pointer(memory, x, extents(:7))
    end select
  end subroutine

  ! x is undefined afterwards.
  subroutine deallocate_l(x, ctx, stat)
    integer(c_int64_t), intent(inout), target :: x(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    type(c_array) :: array
    array = array_l(x)
    call finish(c_free(handle(ctx), array%data), stat)
  end subroutine

  ! With a CUDA context, each side may be on the host or on the device. It waits for the context's work.
  subroutine memcpy_l(to, from, ctx, stat)
    integer(c_int64_t), intent(inout), target :: to(..)
    integer(c_int64_t), intent(in), target :: from(..)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(copied(array_l(to), array_l(from), storage_size(to) / 8, ctx), stat)
  end subroutine

  ! The argument keeps the address of x, which must therefore be a target or a pointer. With a map, x is the vector, such
  ! as u(3, nnodes), and a scatter that overwrites replaces what it holds. With a pattern, x is the matrix's values.
  type(teamblas_argument) function named_l(name, x, map, pattern, overwrites, order) result(argument)
    character(*), intent(in) :: name
    integer(c_int64_t), target :: x(..)
    type(teamblas_map), intent(in), optional :: map
    type(teamblas_pattern), intent(in), optional :: pattern
    logical, intent(in), optional :: overwrites
    integer, intent(in), optional :: order
    argument%name = trim(name)//c_null_char
    argument%given%array = array_l(x, order)
    if (present(map)) argument%given%map = map%handle
    if (present(pattern)) argument%given%pattern = pattern%handle
    if (present(overwrites)) argument%given%overwrites = merge(1, 0, overwrites)
  end function

  ! The argument for a chain's scalar, which keeps a copy of it.
  type(teamblas_argument) function scalar_l(name, x) result(argument)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: x
    argument%name = trim(name)//c_null_char
    argument%given%array%element = TEAMBLAS_I64
    argument%is_scalar = .true.
    argument%scalar = transfer([x, x, x, x], argument%scalar, 2)
  end function

  subroutine sgemm(transa, transb, alpha, a, b, beta, c, order, ctx, stat)
    character, intent(in) :: transa, transb
    real(c_float), intent(in), target :: alpha, a(..), b(..), beta
    real(c_float), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemm(handle(ctx), iachar(transa, c_int), iachar(transb, c_int), c_loc(alpha), array_s(a, order), &
        array_s(b, order), c_loc(beta), array_s(c, order)), stat)
  end subroutine

  subroutine dgemm(transa, transb, alpha, a, b, beta, c, order, ctx, stat)
    character, intent(in) :: transa, transb
    real(c_double), intent(in), target :: alpha, a(..), b(..), beta
    real(c_double), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemm(handle(ctx), iachar(transa, c_int), iachar(transb, c_int), c_loc(alpha), array_d(a, order), &
        array_d(b, order), c_loc(beta), array_d(c, order)), stat)
  end subroutine

  subroutine cgemm(transa, transb, alpha, a, b, beta, c, order, ctx, stat)
    character, intent(in) :: transa, transb
    complex(c_float_complex), intent(in), target :: alpha, a(..), b(..), beta
    complex(c_float_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemm(handle(ctx), iachar(transa, c_int), iachar(transb, c_int), c_loc(alpha), array_c(a, order), &
        array_c(b, order), c_loc(beta), array_c(c, order)), stat)
  end subroutine

  subroutine zgemm(transa, transb, alpha, a, b, beta, c, order, ctx, stat)
    character, intent(in) :: transa, transb
    complex(c_double_complex), intent(in), target :: alpha, a(..), b(..), beta
    complex(c_double_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemm(handle(ctx), iachar(transa, c_int), iachar(transb, c_int), c_loc(alpha), array_z(a, order), &
        array_z(b, order), c_loc(beta), array_z(c, order)), stat)
  end subroutine

  subroutine sgemv(trans, alpha, a, x, beta, y, order, ctx, stat)
    character, intent(in) :: trans
    real(c_float), intent(in), target :: alpha, a(..), x(..), beta
    real(c_float), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemv(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_s(a, order), array_s(x, order), &
        c_loc(beta), array_s(y, order)), stat)
  end subroutine

  subroutine dgemv(trans, alpha, a, x, beta, y, order, ctx, stat)
    character, intent(in) :: trans
    real(c_double), intent(in), target :: alpha, a(..), x(..), beta
    real(c_double), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemv(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_d(a, order), array_d(x, order), &
        c_loc(beta), array_d(y, order)), stat)
  end subroutine

  subroutine cgemv(trans, alpha, a, x, beta, y, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_float_complex), intent(in), target :: alpha, a(..), x(..), beta
    complex(c_float_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemv(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_c(a, order), array_c(x, order), &
        c_loc(beta), array_c(y, order)), stat)
  end subroutine

  subroutine zgemv(trans, alpha, a, x, beta, y, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_double_complex), intent(in), target :: alpha, a(..), x(..), beta
    complex(c_double_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gemv(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_z(a, order), array_z(x, order), &
        c_loc(beta), array_z(y, order)), stat)
  end subroutine

  subroutine strsm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    real(c_float), intent(in), target :: alpha, a(..)
    real(c_float), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trsm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_s(a, order), array_s(b, order)), stat)
  end subroutine

  subroutine dtrsm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    real(c_double), intent(in), target :: alpha, a(..)
    real(c_double), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trsm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_d(a, order), array_d(b, order)), stat)
  end subroutine

  subroutine ctrsm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    complex(c_float_complex), intent(in), target :: alpha, a(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trsm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_c(a, order), array_c(b, order)), stat)
  end subroutine

  subroutine ztrsm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    complex(c_double_complex), intent(in), target :: alpha, a(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trsm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_z(a, order), array_z(b, order)), stat)
  end subroutine

  subroutine strmm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    real(c_float), intent(in), target :: alpha, a(..)
    real(c_float), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trmm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_s(a, order), array_s(b, order)), stat)
  end subroutine

  subroutine dtrmm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    real(c_double), intent(in), target :: alpha, a(..)
    real(c_double), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trmm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_d(a, order), array_d(b, order)), stat)
  end subroutine

  subroutine ctrmm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    complex(c_float_complex), intent(in), target :: alpha, a(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trmm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_c(a, order), array_c(b, order)), stat)
  end subroutine

  subroutine ztrmm(side, uplo, trans, diag, alpha, a, b, order, ctx, stat)
    character, intent(in) :: side, uplo, trans, diag
    complex(c_double_complex), intent(in), target :: alpha, a(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_trmm(handle(ctx), iachar(side, c_int), iachar(uplo, c_int), iachar(trans, c_int), &
        iachar(diag, c_int), c_loc(alpha), array_z(a, order), array_z(b, order)), stat)
  end subroutine

  subroutine ssyrk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    real(c_float), intent(in), target :: alpha, a(..), beta
    real(c_float), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syrk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), c_loc(alpha), array_s(a, order), &
        c_loc(beta), array_s(c, order)), stat)
  end subroutine

  subroutine dsyrk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    real(c_double), intent(in), target :: alpha, a(..), beta
    real(c_double), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syrk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), c_loc(alpha), array_d(a, order), &
        c_loc(beta), array_d(c, order)), stat)
  end subroutine

  subroutine csyrk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    complex(c_float_complex), intent(in), target :: alpha, a(..), beta
    complex(c_float_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syrk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), c_loc(alpha), array_c(a, order), &
        c_loc(beta), array_c(c, order)), stat)
  end subroutine

  subroutine zsyrk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    complex(c_double_complex), intent(in), target :: alpha, a(..), beta
    complex(c_double_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syrk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), c_loc(alpha), array_z(a, order), &
        c_loc(beta), array_z(c, order)), stat)
  end subroutine

  subroutine cherk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    real(c_float), intent(in), target :: alpha, beta
    complex(c_float_complex), intent(in), target :: a(..)
    complex(c_float_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_herk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), real(alpha, c_double), &
        array_c(a, order), real(beta, c_double), array_c(c, order)), stat)
  end subroutine

  subroutine zherk(uplo, trans, alpha, a, beta, c, order, ctx, stat)
    character, intent(in) :: uplo, trans
    real(c_double), intent(in), target :: alpha, beta
    complex(c_double_complex), intent(in), target :: a(..)
    complex(c_double_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_herk(handle(ctx), iachar(uplo, c_int), iachar(trans, c_int), real(alpha, c_double), &
        array_z(a, order), real(beta, c_double), array_z(c, order)), stat)
  end subroutine

  subroutine sger(alpha, x, y, a, order, ctx, stat)
    real(c_float), intent(in), target :: alpha, x(..), y(..)
    real(c_float), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ger(handle(ctx), c_loc(alpha), array_s(x, order), array_s(y, order), array_s(a, order)), stat)
  end subroutine

  subroutine dger(alpha, x, y, a, order, ctx, stat)
    real(c_double), intent(in), target :: alpha, x(..), y(..)
    real(c_double), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ger(handle(ctx), c_loc(alpha), array_d(x, order), array_d(y, order), array_d(a, order)), stat)
  end subroutine

  subroutine cgeru(alpha, x, y, a, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha, x(..), y(..)
    complex(c_float_complex), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ger(handle(ctx), c_loc(alpha), array_c(x, order), array_c(y, order), array_c(a, order)), stat)
  end subroutine

  subroutine zgeru(alpha, x, y, a, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha, x(..), y(..)
    complex(c_double_complex), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ger(handle(ctx), c_loc(alpha), array_z(x, order), array_z(y, order), array_z(a, order)), stat)
  end subroutine

  subroutine cgerc(alpha, x, y, a, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha, x(..), y(..)
    complex(c_float_complex), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gerc(handle(ctx), c_loc(alpha), array_c(x, order), array_c(y, order), array_c(a, order)), stat)
  end subroutine

  subroutine zgerc(alpha, x, y, a, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha, x(..), y(..)
    complex(c_double_complex), intent(inout), target :: a(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gerc(handle(ctx), c_loc(alpha), array_z(x, order), array_z(y, order), array_z(a, order)), stat)
  end subroutine

  subroutine sintegrate(alpha, a, w, b, beta, c, order, ctx, stat)
    real(c_float), intent(in), target :: alpha, a(..), w(..), b(..), beta
    real(c_float), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_integrate(handle(ctx), c_loc(alpha), array_s(a, order), array_s(w, order), array_s(b, order), &
        c_loc(beta), array_s(c, order)), stat)
  end subroutine

  subroutine dintegrate(alpha, a, w, b, beta, c, order, ctx, stat)
    real(c_double), intent(in), target :: alpha, a(..), w(..), b(..), beta
    real(c_double), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_integrate(handle(ctx), c_loc(alpha), array_d(a, order), array_d(w, order), array_d(b, order), &
        c_loc(beta), array_d(c, order)), stat)
  end subroutine

  subroutine cintegrate(alpha, a, w, b, beta, c, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha, a(..), w(..), b(..), beta
    complex(c_float_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_integrate(handle(ctx), c_loc(alpha), array_c(a, order), array_c(w, order), array_c(b, order), &
        c_loc(beta), array_c(c, order)), stat)
  end subroutine

  subroutine zintegrate(alpha, a, w, b, beta, c, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha, a(..), w(..), b(..), beta
    complex(c_double_complex), intent(inout), target :: c(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_integrate(handle(ctx), c_loc(alpha), array_z(a, order), array_z(w, order), array_z(b, order), &
        c_loc(beta), array_z(c, order)), stat)
  end subroutine

  subroutine somatcopy(trans, alpha, a, b, order, ctx, stat)
    character, intent(in) :: trans
    real(c_float), intent(in), target :: alpha, a(..)
    real(c_float), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_omatcopy(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_s(a, order), &
        array_s(b, order)), stat)
  end subroutine

  subroutine domatcopy(trans, alpha, a, b, order, ctx, stat)
    character, intent(in) :: trans
    real(c_double), intent(in), target :: alpha, a(..)
    real(c_double), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_omatcopy(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_d(a, order), &
        array_d(b, order)), stat)
  end subroutine

  subroutine comatcopy(trans, alpha, a, b, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_float_complex), intent(in), target :: alpha, a(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_omatcopy(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_c(a, order), &
        array_c(b, order)), stat)
  end subroutine

  subroutine zomatcopy(trans, alpha, a, b, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_double_complex), intent(in), target :: alpha, a(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_omatcopy(handle(ctx), iachar(trans, c_int), c_loc(alpha), array_z(a, order), &
        array_z(b, order)), stat)
  end subroutine

  subroutine saxpy(alpha, x, y, order, ctx, stat)
    real(c_float), intent(in), target :: alpha, x(..)
    real(c_float), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_axpy(handle(ctx), c_loc(alpha), array_s(x, order), array_s(y, order)), stat)
  end subroutine

  subroutine daxpy(alpha, x, y, order, ctx, stat)
    real(c_double), intent(in), target :: alpha, x(..)
    real(c_double), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_axpy(handle(ctx), c_loc(alpha), array_d(x, order), array_d(y, order)), stat)
  end subroutine

  subroutine caxpy(alpha, x, y, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha, x(..)
    complex(c_float_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_axpy(handle(ctx), c_loc(alpha), array_c(x, order), array_c(y, order)), stat)
  end subroutine

  subroutine zaxpy(alpha, x, y, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha, x(..)
    complex(c_double_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_axpy(handle(ctx), c_loc(alpha), array_z(x, order), array_z(y, order)), stat)
  end subroutine

  subroutine sscal(alpha, x, order, ctx, stat)
    real(c_float), intent(in), target :: alpha
    real(c_float), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_scal(handle(ctx), c_loc(alpha), array_s(x, order)), stat)
  end subroutine

  subroutine dscal(alpha, x, order, ctx, stat)
    real(c_double), intent(in), target :: alpha
    real(c_double), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_scal(handle(ctx), c_loc(alpha), array_d(x, order)), stat)
  end subroutine

  subroutine cscal(alpha, x, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha
    complex(c_float_complex), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_scal(handle(ctx), c_loc(alpha), array_c(x, order)), stat)
  end subroutine

  subroutine zscal(alpha, x, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha
    complex(c_double_complex), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_scal(handle(ctx), c_loc(alpha), array_z(x, order)), stat)
  end subroutine

  subroutine scopy(x, y, order, ctx, stat)
    real(c_float), intent(in), target :: x(..)
    real(c_float), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_copy(handle(ctx), array_s(x, order), array_s(y, order)), stat)
  end subroutine

  subroutine dcopy(x, y, order, ctx, stat)
    real(c_double), intent(in), target :: x(..)
    real(c_double), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_copy(handle(ctx), array_d(x, order), array_d(y, order)), stat)
  end subroutine

  subroutine ccopy(x, y, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: x(..)
    complex(c_float_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_copy(handle(ctx), array_c(x, order), array_c(y, order)), stat)
  end subroutine

  subroutine zcopy(x, y, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: x(..)
    complex(c_double_complex), intent(inout), target :: y(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_copy(handle(ctx), array_z(x, order), array_z(y, order)), stat)
  end subroutine

  subroutine sfill(alpha, x, order, ctx, stat)
    real(c_float), intent(in), target :: alpha
    real(c_float), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_fill(handle(ctx), c_loc(alpha), array_s(x, order)), stat)
  end subroutine

  subroutine dfill(alpha, x, order, ctx, stat)
    real(c_double), intent(in), target :: alpha
    real(c_double), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_fill(handle(ctx), c_loc(alpha), array_d(x, order)), stat)
  end subroutine

  subroutine cfill(alpha, x, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: alpha
    complex(c_float_complex), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_fill(handle(ctx), c_loc(alpha), array_c(x, order)), stat)
  end subroutine

  subroutine zfill(alpha, x, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: alpha
    complex(c_double_complex), intent(inout), target :: x(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_fill(handle(ctx), c_loc(alpha), array_z(x, order)), stat)
  end subroutine

  subroutine smul(x, y, z, order, ctx, stat)
    real(c_float), intent(in), target :: x(..), y(..)
    real(c_float), intent(inout), target :: z(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_mul(handle(ctx), array_s(x, order), array_s(y, order), array_s(z, order)), stat)
  end subroutine

  subroutine dmul(x, y, z, order, ctx, stat)
    real(c_double), intent(in), target :: x(..), y(..)
    real(c_double), intent(inout), target :: z(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_mul(handle(ctx), array_d(x, order), array_d(y, order), array_d(z, order)), stat)
  end subroutine

  subroutine cmul(x, y, z, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: x(..), y(..)
    complex(c_float_complex), intent(inout), target :: z(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_mul(handle(ctx), array_c(x, order), array_c(y, order), array_c(z, order)), stat)
  end subroutine

  subroutine zmul(x, y, z, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: x(..), y(..)
    complex(c_double_complex), intent(inout), target :: z(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_mul(handle(ctx), array_z(x, order), array_z(y, order), array_z(z, order)), stat)
  end subroutine

  subroutine sdot(x, y, result, order, ctx, stat)
    real(c_float), intent(in), target :: x(..), y(..)
    real(c_float), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dot(handle(ctx), array_s(x, order), array_s(y, order), array_s(result, order)), stat)
  end subroutine

  subroutine ddot(x, y, result, order, ctx, stat)
    real(c_double), intent(in), target :: x(..), y(..)
    real(c_double), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dot(handle(ctx), array_d(x, order), array_d(y, order), array_d(result, order)), stat)
  end subroutine

  subroutine cdotu(x, y, result, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: x(..), y(..)
    complex(c_float_complex), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dot(handle(ctx), array_c(x, order), array_c(y, order), array_c(result, order)), stat)
  end subroutine

  subroutine zdotu(x, y, result, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: x(..), y(..)
    complex(c_double_complex), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dot(handle(ctx), array_z(x, order), array_z(y, order), array_z(result, order)), stat)
  end subroutine

  subroutine cdotc(x, y, result, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: x(..), y(..)
    complex(c_float_complex), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dotc(handle(ctx), array_c(x, order), array_c(y, order), array_c(result, order)), stat)
  end subroutine

  subroutine zdotc(x, y, result, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: x(..), y(..)
    complex(c_double_complex), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_dotc(handle(ctx), array_z(x, order), array_z(y, order), array_z(result, order)), stat)
  end subroutine

  subroutine snrm2(x, result, order, ctx, stat)
    real(c_float), intent(in), target :: x(..)
    real(c_float), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_nrm2(handle(ctx), array_s(x, order), array_s(result, order)), stat)
  end subroutine

  subroutine dnrm2(x, result, order, ctx, stat)
    real(c_double), intent(in), target :: x(..)
    real(c_double), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_nrm2(handle(ctx), array_d(x, order), array_d(result, order)), stat)
  end subroutine

  subroutine scnrm2(x, result, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: x(..)
    real(c_float), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_nrm2(handle(ctx), array_c(x, order), array_s(result, order)), stat)
  end subroutine

  subroutine dznrm2(x, result, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: x(..)
    real(c_double), intent(inout), target :: result(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_nrm2(handle(ctx), array_z(x, order), array_d(result, order)), stat)
  end subroutine

  subroutine sgetrf(a, ipiv, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrf(handle(ctx), array_s(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgetrf(a, ipiv, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrf(handle(ctx), array_d(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgetrf(a, ipiv, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrf(handle(ctx), array_c(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgetrf(a, ipiv, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrf(handle(ctx), array_z(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgetrs(trans, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_float), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrs(handle(ctx), iachar(trans, c_int), array_s(a, order), array_i(ipiv, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgetrs(trans, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_double), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrs(handle(ctx), iachar(trans, c_int), array_d(a, order), array_i(ipiv, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgetrs(trans, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_float_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrs(handle(ctx), iachar(trans, c_int), array_c(a, order), array_i(ipiv, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgetrs(trans, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_double_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getrs(handle(ctx), iachar(trans, c_int), array_z(a, order), array_i(ipiv, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgesv(a, ipiv, b, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesv(handle(ctx), array_s(a, order), array_i(ipiv, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgesv(a, ipiv, b, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesv(handle(ctx), array_d(a, order), array_i(ipiv, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgesv(a, ipiv, b, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesv(handle(ctx), array_c(a, order), array_i(ipiv, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgesv(a, ipiv, b, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesv(handle(ctx), array_z(a, order), array_i(ipiv, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgetri(a, ipiv, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri(handle(ctx), array_s(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgetri(a, ipiv, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri(handle(ctx), array_d(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgetri(a, ipiv, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri(handle(ctx), array_c(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgetri(a, ipiv, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri(handle(ctx), array_z(a, order), array_i(ipiv, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgetri_oop(a, ipiv, ainv, info, order, ctx, stat)
    real(c_float), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    real(c_float), intent(inout), target :: ainv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri_oop(handle(ctx), array_s(a, order), array_i(ipiv, order), array_s(ainv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgetri_oop(a, ipiv, ainv, info, order, ctx, stat)
    real(c_double), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    real(c_double), intent(inout), target :: ainv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri_oop(handle(ctx), array_d(a, order), array_i(ipiv, order), array_d(ainv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgetri_oop(a, ipiv, ainv, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: ainv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri_oop(handle(ctx), array_c(a, order), array_i(ipiv, order), array_c(ainv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgetri_oop(a, ipiv, ainv, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target, optional :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: ainv(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_getri_oop(handle(ctx), array_z(a, order), array_i(ipiv, order), array_z(ainv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgeinv(a, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv(handle(ctx), array_s(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgeinv(a, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv(handle(ctx), array_d(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgeinv(a, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv(handle(ctx), array_c(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgeinv(a, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv(handle(ctx), array_z(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgeinv_det(a, det, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..), det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv_det(handle(ctx), array_s(a, order), array_s(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgeinv_det(a, det, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..), det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv_det(handle(ctx), array_d(a, order), array_d(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgeinv_det(a, det, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..), det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv_det(handle(ctx), array_c(a, order), array_c(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgeinv_det(a, det, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..), det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geinv_det(handle(ctx), array_z(a, order), array_z(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgedet(a, det, info, order, ctx, stat)
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gedet(handle(ctx), array_s(a, order), array_s(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgedet(a, det, info, order, ctx, stat)
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gedet(handle(ctx), array_d(a, order), array_d(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgedet(a, det, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: a(..)
    complex(c_float_complex), intent(inout), target :: det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gedet(handle(ctx), array_c(a, order), array_c(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgedet(a, det, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: a(..)
    complex(c_double_complex), intent(inout), target :: det(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gedet(handle(ctx), array_z(a, order), array_z(det, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgelogdet(a, sign, logarithm, info, order, ctx, stat)
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: sign(..), logarithm(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelogdet(handle(ctx), array_s(a, order), array_s(sign, order), array_s(logarithm, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgelogdet(a, sign, logarithm, info, order, ctx, stat)
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: sign(..), logarithm(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelogdet(handle(ctx), array_d(a, order), array_d(sign, order), array_d(logarithm, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgelogdet(a, sign, logarithm, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: a(..)
    complex(c_float_complex), intent(inout), target :: sign(..)
    real(c_float), intent(inout), target :: logarithm(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelogdet(handle(ctx), array_c(a, order), array_c(sign, order), array_s(logarithm, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgelogdet(a, sign, logarithm, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: a(..)
    complex(c_double_complex), intent(inout), target :: sign(..)
    real(c_double), intent(inout), target :: logarithm(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelogdet(handle(ctx), array_z(a, order), array_z(sign, order), array_d(logarithm, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgecon(a, rcond, info, order, ctx, stat)
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gecon(handle(ctx), array_s(a, order), array_s(rcond, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgecon(a, rcond, info, order, ctx, stat)
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gecon(handle(ctx), array_d(a, order), array_d(rcond, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgecon(a, rcond, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gecon(handle(ctx), array_c(a, order), array_s(rcond, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgecon(a, rcond, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gecon(handle(ctx), array_z(a, order), array_d(rcond, order), array_i(info, order)), stat)
  end subroutine

  subroutine spotrf(uplo, a, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrf(handle(ctx), iachar(uplo, c_int), array_s(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine dpotrf(uplo, a, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrf(handle(ctx), iachar(uplo, c_int), array_d(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine cpotrf(uplo, a, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrf(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine zpotrf(uplo, a, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrf(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_i(info, order)), stat)
  end subroutine

  subroutine spotrs(uplo, a, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrs(handle(ctx), iachar(uplo, c_int), array_s(a, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dpotrs(uplo, a, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrs(handle(ctx), iachar(uplo, c_int), array_d(a, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cpotrs(uplo, a, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(in), target :: a(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrs(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zpotrs(uplo, a, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(in), target :: a(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_potrs(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine spocon(uplo, a, rcond, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pocon(handle(ctx), iachar(uplo, c_int), array_s(a, order), array_s(rcond, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dpocon(uplo, a, rcond, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pocon(handle(ctx), iachar(uplo, c_int), array_d(a, order), array_d(rcond, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cpocon(uplo, a, rcond, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pocon(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_s(rcond, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zpocon(uplo, a, rcond, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: rcond(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pocon(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_d(rcond, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine ssytrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrf(handle(ctx), iachar(uplo, c_int), array_s(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dsytrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrf(handle(ctx), iachar(uplo, c_int), array_d(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine csytrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrf(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zsytrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrf(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine ssytrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrs(handle(ctx), iachar(uplo, c_int), array_s(a, order), array_i(ipiv, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dsytrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrs(handle(ctx), iachar(uplo, c_int), array_d(a, order), array_i(ipiv, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine csytrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrs(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_i(ipiv, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zsytrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sytrs(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_i(ipiv, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine chetrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_hetrf(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zhetrf(uplo, a, ipiv, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(inout), target :: a(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_hetrf(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine chetrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_hetrs(handle(ctx), iachar(uplo, c_int), array_c(a, order), array_i(ipiv, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zhetrs(uplo, a, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(in), target :: a(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_hetrs(handle(ctx), iachar(uplo, c_int), array_z(a, order), array_i(ipiv, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgeqrf(a, tau, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqrf(handle(ctx), array_s(a, order), array_s(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgeqrf(a, tau, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqrf(handle(ctx), array_d(a, order), array_d(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgeqrf(a, tau, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqrf(handle(ctx), array_c(a, order), array_c(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgeqrf(a, tau, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqrf(handle(ctx), array_z(a, order), array_z(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgeqp3(a, jpvt, tau, rcond, rank, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: jpvt(..), rank(..), info(..)
    real(c_float), intent(in), target :: rcond
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqp3(handle(ctx), array_s(a, order), array_i(jpvt, order), array_s(tau, order), &
        real(rcond, c_double), array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgeqp3(a, jpvt, tau, rcond, rank, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: jpvt(..), rank(..), info(..)
    real(c_double), intent(in), target :: rcond
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqp3(handle(ctx), array_d(a, order), array_i(jpvt, order), array_d(tau, order), &
        real(rcond, c_double), array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgeqp3(a, jpvt, tau, rcond, rank, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: jpvt(..), rank(..), info(..)
    real(c_float), intent(in), target :: rcond
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqp3(handle(ctx), array_c(a, order), array_i(jpvt, order), array_c(tau, order), &
        real(rcond, c_double), array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgeqp3(a, jpvt, tau, rcond, rank, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..), tau(..)
    integer(c_int32_t), intent(inout), target :: jpvt(..), rank(..), info(..)
    real(c_double), intent(in), target :: rcond
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_geqp3(handle(ctx), array_z(a, order), array_i(jpvt, order), array_z(tau, order), &
        real(rcond, c_double), array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine sormqr(side, trans, a, tau, c, info, order, ctx, stat)
    character, intent(in) :: side, trans
    real(c_float), intent(in), target :: a(..), tau(..)
    real(c_float), intent(inout), target :: c(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ormqr(handle(ctx), iachar(side, c_int), iachar(trans, c_int), array_s(a, order), &
        array_s(tau, order), array_s(c, order), array_i(info, order)), stat)
  end subroutine

  subroutine dormqr(side, trans, a, tau, c, info, order, ctx, stat)
    character, intent(in) :: side, trans
    real(c_double), intent(in), target :: a(..), tau(..)
    real(c_double), intent(inout), target :: c(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ormqr(handle(ctx), iachar(side, c_int), iachar(trans, c_int), array_d(a, order), &
        array_d(tau, order), array_d(c, order), array_i(info, order)), stat)
  end subroutine

  subroutine cunmqr(side, trans, a, tau, c, info, order, ctx, stat)
    character, intent(in) :: side, trans
    complex(c_float_complex), intent(in), target :: a(..), tau(..)
    complex(c_float_complex), intent(inout), target :: c(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ormqr(handle(ctx), iachar(side, c_int), iachar(trans, c_int), array_c(a, order), &
        array_c(tau, order), array_c(c, order), array_i(info, order)), stat)
  end subroutine

  subroutine zunmqr(side, trans, a, tau, c, info, order, ctx, stat)
    character, intent(in) :: side, trans
    complex(c_double_complex), intent(in), target :: a(..), tau(..)
    complex(c_double_complex), intent(inout), target :: c(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_ormqr(handle(ctx), iachar(side, c_int), iachar(trans, c_int), array_z(a, order), &
        array_z(tau, order), array_z(c, order), array_i(info, order)), stat)
  end subroutine

  subroutine sorgqr(a, tau, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..)
    real(c_float), intent(in), target :: tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_orgqr(handle(ctx), array_s(a, order), array_s(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine dorgqr(a, tau, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..)
    real(c_double), intent(in), target :: tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_orgqr(handle(ctx), array_d(a, order), array_d(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine cungqr(a, tau, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..)
    complex(c_float_complex), intent(in), target :: tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_orgqr(handle(ctx), array_c(a, order), array_c(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine zungqr(a, tau, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..)
    complex(c_double_complex), intent(in), target :: tau(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_orgqr(handle(ctx), array_z(a, order), array_z(tau, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgels(trans, a, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_float), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gels(handle(ctx), iachar(trans, c_int), array_s(a, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgels(trans, a, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_double), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gels(handle(ctx), iachar(trans, c_int), array_d(a, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgels(trans, a, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_float_complex), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gels(handle(ctx), iachar(trans, c_int), array_c(a, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgels(trans, a, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_double_complex), intent(inout), target :: a(..), b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gels(handle(ctx), iachar(trans, c_int), array_z(a, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgelsy(a, b, rcond, rank, info, order, ctx, stat)
    real(c_float), intent(inout), target :: a(..), b(..)
    real(c_float), intent(in), target :: rcond
    integer(c_int32_t), intent(inout), target :: rank(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelsy(handle(ctx), array_s(a, order), array_s(b, order), real(rcond, c_double), &
        array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgelsy(a, b, rcond, rank, info, order, ctx, stat)
    real(c_double), intent(inout), target :: a(..), b(..)
    real(c_double), intent(in), target :: rcond
    integer(c_int32_t), intent(inout), target :: rank(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelsy(handle(ctx), array_d(a, order), array_d(b, order), real(rcond, c_double), &
        array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgelsy(a, b, rcond, rank, info, order, ctx, stat)
    complex(c_float_complex), intent(inout), target :: a(..), b(..)
    real(c_float), intent(in), target :: rcond
    integer(c_int32_t), intent(inout), target :: rank(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelsy(handle(ctx), array_c(a, order), array_c(b, order), real(rcond, c_double), &
        array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgelsy(a, b, rcond, rank, info, order, ctx, stat)
    complex(c_double_complex), intent(inout), target :: a(..), b(..)
    real(c_double), intent(in), target :: rcond
    integer(c_int32_t), intent(inout), target :: rank(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gelsy(handle(ctx), array_z(a, order), array_z(b, order), real(rcond, c_double), &
        array_i(rank, order), array_i(info, order)), stat)
  end subroutine

  subroutine ssyev(jobz, uplo, a, w, info, order, ctx, stat)
    character, intent(in) :: jobz, uplo
    real(c_float), intent(inout), target :: a(..), w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syev(handle(ctx), iachar(jobz, c_int), iachar(uplo, c_int), array_s(a, order), array_s(w, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dsyev(jobz, uplo, a, w, info, order, ctx, stat)
    character, intent(in) :: jobz, uplo
    real(c_double), intent(inout), target :: a(..), w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syev(handle(ctx), iachar(jobz, c_int), iachar(uplo, c_int), array_d(a, order), array_d(w, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cheev(jobz, uplo, a, w, info, order, ctx, stat)
    character, intent(in) :: jobz, uplo
    complex(c_float_complex), intent(inout), target :: a(..)
    real(c_float), intent(inout), target :: w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syev(handle(ctx), iachar(jobz, c_int), iachar(uplo, c_int), array_c(a, order), array_s(w, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zheev(jobz, uplo, a, w, info, order, ctx, stat)
    character, intent(in) :: jobz, uplo
    complex(c_double_complex), intent(inout), target :: a(..)
    real(c_double), intent(inout), target :: w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_syev(handle(ctx), iachar(jobz, c_int), iachar(uplo, c_int), array_z(a, order), array_d(w, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine ssygv(itype, jobz, uplo, a, b, w, info, order, ctx, stat)
    integer, intent(in) :: itype
    character, intent(in) :: jobz, uplo
    real(c_float), intent(inout), target :: a(..), w(..)
    real(c_float), intent(in), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sygv(handle(ctx), int(itype, c_int64_t), iachar(jobz, c_int), iachar(uplo, c_int), &
        array_s(a, order), array_s(b, order), array_s(w, order), array_i(info, order)), stat)
  end subroutine

  subroutine dsygv(itype, jobz, uplo, a, b, w, info, order, ctx, stat)
    integer, intent(in) :: itype
    character, intent(in) :: jobz, uplo
    real(c_double), intent(inout), target :: a(..), w(..)
    real(c_double), intent(in), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sygv(handle(ctx), int(itype, c_int64_t), iachar(jobz, c_int), iachar(uplo, c_int), &
        array_d(a, order), array_d(b, order), array_d(w, order), array_i(info, order)), stat)
  end subroutine

  subroutine chegv(itype, jobz, uplo, a, b, w, info, order, ctx, stat)
    integer, intent(in) :: itype
    character, intent(in) :: jobz, uplo
    complex(c_float_complex), intent(inout), target :: a(..)
    complex(c_float_complex), intent(in), target :: b(..)
    real(c_float), intent(inout), target :: w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sygv(handle(ctx), int(itype, c_int64_t), iachar(jobz, c_int), iachar(uplo, c_int), &
        array_c(a, order), array_c(b, order), array_s(w, order), array_i(info, order)), stat)
  end subroutine

  subroutine zhegv(itype, jobz, uplo, a, b, w, info, order, ctx, stat)
    integer, intent(in) :: itype
    character, intent(in) :: jobz, uplo
    complex(c_double_complex), intent(inout), target :: a(..)
    complex(c_double_complex), intent(in), target :: b(..)
    real(c_double), intent(inout), target :: w(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_sygv(handle(ctx), int(itype, c_int64_t), iachar(jobz, c_int), iachar(uplo, c_int), &
        array_z(a, order), array_z(b, order), array_d(w, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgesvd(jobu, jobvt, a, s, u, vt, info, order, ctx, stat)
    character, intent(in) :: jobu, jobvt
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: s(..)
    real(c_float), intent(inout), target, optional :: u(..), vt(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesvd(handle(ctx), iachar(jobu, c_int), iachar(jobvt, c_int), array_s(a, order), array_s(s, order), &
        array_s(u, order), array_s(vt, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgesvd(jobu, jobvt, a, s, u, vt, info, order, ctx, stat)
    character, intent(in) :: jobu, jobvt
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: s(..)
    real(c_double), intent(inout), target, optional :: u(..), vt(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesvd(handle(ctx), iachar(jobu, c_int), iachar(jobvt, c_int), array_d(a, order), array_d(s, order), &
        array_d(u, order), array_d(vt, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgesvd(jobu, jobvt, a, s, u, vt, info, order, ctx, stat)
    character, intent(in) :: jobu, jobvt
    complex(c_float_complex), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: s(..)
    complex(c_float_complex), intent(inout), target, optional :: u(..), vt(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesvd(handle(ctx), iachar(jobu, c_int), iachar(jobvt, c_int), array_c(a, order), array_s(s, order), &
        array_c(u, order), array_c(vt, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgesvd(jobu, jobvt, a, s, u, vt, info, order, ctx, stat)
    character, intent(in) :: jobu, jobvt
    complex(c_double_complex), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: s(..)
    complex(c_double_complex), intent(inout), target, optional :: u(..), vt(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gesvd(handle(ctx), iachar(jobu, c_int), iachar(jobvt, c_int), array_z(a, order), array_d(s, order), &
        array_z(u, order), array_z(vt, order), array_i(info, order)), stat)
  end subroutine

  subroutine sgepolar(a, q, h, info, order, ctx, stat)
    real(c_float), intent(in), target :: a(..)
    real(c_float), intent(inout), target :: q(..), h(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gepolar(handle(ctx), array_s(a, order), array_s(q, order), array_s(h, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgepolar(a, q, h, info, order, ctx, stat)
    real(c_double), intent(in), target :: a(..)
    real(c_double), intent(inout), target :: q(..), h(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gepolar(handle(ctx), array_d(a, order), array_d(q, order), array_d(h, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgepolar(a, q, h, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: a(..)
    complex(c_float_complex), intent(inout), target :: q(..), h(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gepolar(handle(ctx), array_c(a, order), array_c(q, order), array_c(h, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgepolar(a, q, h, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: a(..)
    complex(c_double_complex), intent(inout), target :: q(..), h(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gepolar(handle(ctx), array_z(a, order), array_z(q, order), array_z(h, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgbtrf(kl, ku, ab, ipiv, info, order, ctx, stat)
    integer, intent(in) :: kl, ku
    real(c_float), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrf(handle(ctx), int(kl, c_int64_t), int(ku, c_int64_t), array_s(ab, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgbtrf(kl, ku, ab, ipiv, info, order, ctx, stat)
    integer, intent(in) :: kl, ku
    real(c_double), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrf(handle(ctx), int(kl, c_int64_t), int(ku, c_int64_t), array_d(ab, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgbtrf(kl, ku, ab, ipiv, info, order, ctx, stat)
    integer, intent(in) :: kl, ku
    complex(c_float_complex), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrf(handle(ctx), int(kl, c_int64_t), int(ku, c_int64_t), array_c(ab, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgbtrf(kl, ku, ab, ipiv, info, order, ctx, stat)
    integer, intent(in) :: kl, ku
    complex(c_double_complex), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrf(handle(ctx), int(kl, c_int64_t), int(ku, c_int64_t), array_z(ab, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgbtrs(trans, kl, ku, ab, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: kl, ku
    real(c_float), intent(in), target :: ab(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrs(handle(ctx), iachar(trans, c_int), int(kl, c_int64_t), int(ku, c_int64_t), array_s(ab, order), &
        array_i(ipiv, order), array_s(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine dgbtrs(trans, kl, ku, ab, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: kl, ku
    real(c_double), intent(in), target :: ab(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrs(handle(ctx), iachar(trans, c_int), int(kl, c_int64_t), int(ku, c_int64_t), array_d(ab, order), &
        array_i(ipiv, order), array_d(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine cgbtrs(trans, kl, ku, ab, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: kl, ku
    complex(c_float_complex), intent(in), target :: ab(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrs(handle(ctx), iachar(trans, c_int), int(kl, c_int64_t), int(ku, c_int64_t), array_c(ab, order), &
        array_i(ipiv, order), array_c(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine zgbtrs(trans, kl, ku, ab, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: kl, ku
    complex(c_double_complex), intent(in), target :: ab(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gbtrs(handle(ctx), iachar(trans, c_int), int(kl, c_int64_t), int(ku, c_int64_t), array_z(ab, order), &
        array_i(ipiv, order), array_z(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine spbtrf(uplo, ab, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrf(handle(ctx), iachar(uplo, c_int), array_s(ab, order), array_i(info, order)), stat)
  end subroutine

  subroutine dpbtrf(uplo, ab, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrf(handle(ctx), iachar(uplo, c_int), array_d(ab, order), array_i(info, order)), stat)
  end subroutine

  subroutine cpbtrf(uplo, ab, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrf(handle(ctx), iachar(uplo, c_int), array_c(ab, order), array_i(info, order)), stat)
  end subroutine

  subroutine zpbtrf(uplo, ab, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(inout), target :: ab(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrf(handle(ctx), iachar(uplo, c_int), array_z(ab, order), array_i(info, order)), stat)
  end subroutine

  subroutine spbtrs(uplo, ab, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_float), intent(in), target :: ab(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrs(handle(ctx), iachar(uplo, c_int), array_s(ab, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dpbtrs(uplo, ab, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    real(c_double), intent(in), target :: ab(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrs(handle(ctx), iachar(uplo, c_int), array_d(ab, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cpbtrs(uplo, ab, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_float_complex), intent(in), target :: ab(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrs(handle(ctx), iachar(uplo, c_int), array_c(ab, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zpbtrs(uplo, ab, b, info, order, ctx, stat)
    character, intent(in) :: uplo
    complex(c_double_complex), intent(in), target :: ab(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_pbtrs(handle(ctx), iachar(uplo, c_int), array_z(ab, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sgtsv(dl, d, du, b, info, order, ctx, stat)
    real(c_float), intent(in), target :: dl(..), d(..), du(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gtsv(handle(ctx), array_s(dl, order), array_s(d, order), array_s(du, order), array_s(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dgtsv(dl, d, du, b, info, order, ctx, stat)
    real(c_double), intent(in), target :: dl(..), d(..), du(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gtsv(handle(ctx), array_d(dl, order), array_d(d, order), array_d(du, order), array_d(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cgtsv(dl, d, du, b, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: dl(..), d(..), du(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gtsv(handle(ctx), array_c(dl, order), array_c(d, order), array_c(du, order), array_c(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zgtsv(dl, d, du, b, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: dl(..), d(..), du(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_gtsv(handle(ctx), array_z(dl, order), array_z(d, order), array_z(du, order), array_z(b, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sbttrf(dl, d, du, ipiv, info, order, ctx, stat)
    real(c_float), intent(in), target :: dl(..)
    real(c_float), intent(inout), target :: d(..), du(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrf(handle(ctx), array_s(dl, order), array_s(d, order), array_s(du, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine dbttrf(dl, d, du, ipiv, info, order, ctx, stat)
    real(c_double), intent(in), target :: dl(..)
    real(c_double), intent(inout), target :: d(..), du(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrf(handle(ctx), array_d(dl, order), array_d(d, order), array_d(du, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine cbttrf(dl, d, du, ipiv, info, order, ctx, stat)
    complex(c_float_complex), intent(in), target :: dl(..)
    complex(c_float_complex), intent(inout), target :: d(..), du(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrf(handle(ctx), array_c(dl, order), array_c(d, order), array_c(du, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine zbttrf(dl, d, du, ipiv, info, order, ctx, stat)
    complex(c_double_complex), intent(in), target :: dl(..)
    complex(c_double_complex), intent(inout), target :: d(..), du(..)
    integer(c_int32_t), intent(inout), target :: ipiv(..), info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrf(handle(ctx), array_z(dl, order), array_z(d, order), array_z(du, order), array_i(ipiv, order), &
        array_i(info, order)), stat)
  end subroutine

  subroutine sbttrs(trans, dl, d, du, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_float), intent(in), target :: dl(..), d(..), du(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_float), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrs(handle(ctx), iachar(trans, c_int), array_s(dl, order), array_s(d, order), array_s(du, order), &
        array_i(ipiv, order), array_s(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine dbttrs(trans, dl, d, du, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    real(c_double), intent(in), target :: dl(..), d(..), du(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    real(c_double), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrs(handle(ctx), iachar(trans, c_int), array_d(dl, order), array_d(d, order), array_d(du, order), &
        array_i(ipiv, order), array_d(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine cbttrs(trans, dl, d, du, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_float_complex), intent(in), target :: dl(..), d(..), du(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_float_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrs(handle(ctx), iachar(trans, c_int), array_c(dl, order), array_c(d, order), array_c(du, order), &
        array_i(ipiv, order), array_c(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine zbttrs(trans, dl, d, du, ipiv, b, info, order, ctx, stat)
    character, intent(in) :: trans
    complex(c_double_complex), intent(in), target :: dl(..), d(..), du(..)
    integer(c_int32_t), intent(in), target :: ipiv(..)
    complex(c_double_complex), intent(inout), target :: b(..)
    integer(c_int32_t), intent(inout), target :: info(..)
    integer, intent(in), optional :: order
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    call finish(c_bttrs(handle(ctx), iachar(trans, c_int), array_z(dl, order), array_z(d, order), array_z(du, order), &
        array_i(ipiv, order), array_z(b, order), array_i(info, order)), stat)
  end subroutine

  subroutine teamblas_sgemm_batched(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch, ctx, stat)
    character, intent(in) :: transa
    character, intent(in) :: transb
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: k
    real(c_float), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    real(c_float), intent(in) :: beta
    type(c_ptr), intent(in) :: c(*)
    integer, intent(in) :: ldc
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgemm_batched(ctx, layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
        ldc, batch) bind(c, name='teamblas_sgemm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: transa
        integer(c_int), value :: transb
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: k
        real(c_float), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        real(c_float), value :: beta
        type(c_ptr), intent(in) :: c(*)
        integer(c_int64_t), value :: ldc
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_sgemm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(transa, c_int), iachar(transb, c_int), &
        int(m, c_int64_t), int(n, c_int64_t), int(k, c_int64_t), alpha, a, int(lda, c_int64_t), b, &
        int(ldb, c_int64_t), beta, c, int(ldc, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_dgemm_batched(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch, ctx, stat)
    character, intent(in) :: transa
    character, intent(in) :: transb
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: k
    real(c_double), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    real(c_double), intent(in) :: beta
    type(c_ptr), intent(in) :: c(*)
    integer, intent(in) :: ldc
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgemm_batched(ctx, layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
        ldc, batch) bind(c, name='teamblas_dgemm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: transa
        integer(c_int), value :: transb
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: k
        real(c_double), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        real(c_double), value :: beta
        type(c_ptr), intent(in) :: c(*)
        integer(c_int64_t), value :: ldc
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_dgemm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(transa, c_int), iachar(transb, c_int), &
        int(m, c_int64_t), int(n, c_int64_t), int(k, c_int64_t), alpha, a, int(lda, c_int64_t), b, &
        int(ldb, c_int64_t), beta, c, int(ldc, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_cgemm_batched(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch, ctx, stat)
    character, intent(in) :: transa
    character, intent(in) :: transb
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: k
    complex(c_float_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    complex(c_float_complex), intent(in) :: beta
    type(c_ptr), intent(in) :: c(*)
    integer, intent(in) :: ldc
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgemm_batched(ctx, layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
        ldc, batch) bind(c, name='teamblas_cgemm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: transa
        integer(c_int), value :: transb
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: k
        complex(c_float_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        complex(c_float_complex), intent(in) :: beta
        type(c_ptr), intent(in) :: c(*)
        integer(c_int64_t), value :: ldc
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_cgemm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(transa, c_int), iachar(transb, c_int), &
        int(m, c_int64_t), int(n, c_int64_t), int(k, c_int64_t), alpha, a, int(lda, c_int64_t), b, &
        int(ldb, c_int64_t), beta, c, int(ldc, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_zgemm_batched(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch, ctx, stat)
    character, intent(in) :: transa
    character, intent(in) :: transb
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: k
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    complex(c_double_complex), intent(in) :: beta
    type(c_ptr), intent(in) :: c(*)
    integer, intent(in) :: ldc
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgemm_batched(ctx, layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, &
        ldc, batch) bind(c, name='teamblas_zgemm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: transa
        integer(c_int), value :: transb
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: k
        complex(c_double_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        complex(c_double_complex), intent(in) :: beta
        type(c_ptr), intent(in) :: c(*)
        integer(c_int64_t), value :: ldc
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_zgemm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(transa, c_int), iachar(transb, c_int), &
        int(m, c_int64_t), int(n, c_int64_t), int(k, c_int64_t), alpha, a, int(lda, c_int64_t), b, &
        int(ldb, c_int64_t), beta, c, int(ldc, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_sgemv_batched(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    real(c_float), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: x(*)
    integer, intent(in) :: incx
    real(c_float), intent(in) :: beta
    type(c_ptr), intent(in) :: y(*)
    integer, intent(in) :: incy
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgemv_batched(ctx, layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, &
        batch) bind(c, name='teamblas_sgemv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        real(c_float), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: x(*)
        integer(c_int64_t), value :: incx
        real(c_float), value :: beta
        type(c_ptr), intent(in) :: y(*)
        integer(c_int64_t), value :: incy
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_sgemv_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(trans, c_int), int(m, c_int64_t), &
        int(n, c_int64_t), alpha, a, int(lda, c_int64_t), x, int(incx, c_int64_t), beta, y, int(incy, c_int64_t), &
        int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_dgemv_batched(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    real(c_double), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: x(*)
    integer, intent(in) :: incx
    real(c_double), intent(in) :: beta
    type(c_ptr), intent(in) :: y(*)
    integer, intent(in) :: incy
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgemv_batched(ctx, layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, &
        batch) bind(c, name='teamblas_dgemv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        real(c_double), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: x(*)
        integer(c_int64_t), value :: incx
        real(c_double), value :: beta
        type(c_ptr), intent(in) :: y(*)
        integer(c_int64_t), value :: incy
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_dgemv_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(trans, c_int), int(m, c_int64_t), &
        int(n, c_int64_t), alpha, a, int(lda, c_int64_t), x, int(incx, c_int64_t), beta, y, int(incy, c_int64_t), &
        int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_cgemv_batched(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    complex(c_float_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: x(*)
    integer, intent(in) :: incx
    complex(c_float_complex), intent(in) :: beta
    type(c_ptr), intent(in) :: y(*)
    integer, intent(in) :: incy
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgemv_batched(ctx, layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, &
        batch) bind(c, name='teamblas_cgemv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        complex(c_float_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: x(*)
        integer(c_int64_t), value :: incx
        complex(c_float_complex), intent(in) :: beta
        type(c_ptr), intent(in) :: y(*)
        integer(c_int64_t), value :: incy
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_cgemv_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(trans, c_int), int(m, c_int64_t), &
        int(n, c_int64_t), alpha, a, int(lda, c_int64_t), x, int(incx, c_int64_t), beta, y, int(incy, c_int64_t), &
        int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_zgemv_batched(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: x(*)
    integer, intent(in) :: incx
    complex(c_double_complex), intent(in) :: beta
    type(c_ptr), intent(in) :: y(*)
    integer, intent(in) :: incy
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgemv_batched(ctx, layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, &
        batch) bind(c, name='teamblas_zgemv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        complex(c_double_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: x(*)
        integer(c_int64_t), value :: incx
        complex(c_double_complex), intent(in) :: beta
        type(c_ptr), intent(in) :: y(*)
        integer(c_int64_t), value :: incy
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_zgemv_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(trans, c_int), int(m, c_int64_t), &
        int(n, c_int64_t), alpha, a, int(lda, c_int64_t), x, int(incx, c_int64_t), beta, y, int(incy, c_int64_t), &
        int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_strsm_batched(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch, ctx, stat)
    character, intent(in) :: side
    character, intent(in) :: uplo
    character, intent(in) :: trans
    character, intent(in) :: diag
    integer, intent(in) :: m
    integer, intent(in) :: n
    real(c_float), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_strsm_batched(ctx, layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, &
        batch) bind(c, name='teamblas_strsm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: side
        integer(c_int), value :: uplo
        integer(c_int), value :: trans
        integer(c_int), value :: diag
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        real(c_float), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_strsm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(side, c_int), iachar(uplo, c_int), &
        iachar(trans, c_int), iachar(diag, c_int), int(m, c_int64_t), int(n, c_int64_t), alpha, a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_dtrsm_batched(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch, ctx, stat)
    character, intent(in) :: side
    character, intent(in) :: uplo
    character, intent(in) :: trans
    character, intent(in) :: diag
    integer, intent(in) :: m
    integer, intent(in) :: n
    real(c_double), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dtrsm_batched(ctx, layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, &
        batch) bind(c, name='teamblas_dtrsm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: side
        integer(c_int), value :: uplo
        integer(c_int), value :: trans
        integer(c_int), value :: diag
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        real(c_double), value :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_dtrsm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(side, c_int), iachar(uplo, c_int), &
        iachar(trans, c_int), iachar(diag, c_int), int(m, c_int64_t), int(n, c_int64_t), alpha, a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_ctrsm_batched(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch, ctx, stat)
    character, intent(in) :: side
    character, intent(in) :: uplo
    character, intent(in) :: trans
    character, intent(in) :: diag
    integer, intent(in) :: m
    integer, intent(in) :: n
    complex(c_float_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_ctrsm_batched(ctx, layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, &
        batch) bind(c, name='teamblas_ctrsm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: side
        integer(c_int), value :: uplo
        integer(c_int), value :: trans
        integer(c_int), value :: diag
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        complex(c_float_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_ctrsm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(side, c_int), iachar(uplo, c_int), &
        iachar(trans, c_int), iachar(diag, c_int), int(m, c_int64_t), int(n, c_int64_t), alpha, a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_ztrsm_batched(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, batch, ctx, stat)
    character, intent(in) :: side
    character, intent(in) :: uplo
    character, intent(in) :: trans
    character, intent(in) :: diag
    integer, intent(in) :: m
    integer, intent(in) :: n
    complex(c_double_complex), intent(in) :: alpha
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_ztrsm_batched(ctx, layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, &
        batch) bind(c, name='teamblas_ztrsm_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: layout
        integer(c_int), value :: side
        integer(c_int), value :: uplo
        integer(c_int), value :: trans
        integer(c_int), value :: diag
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        complex(c_double_complex), intent(in) :: alpha
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
      end function
    end interface
    call finish(c_ztrsm_batched(handle(ctx), TEAMBLAS_COL_MAJOR, iachar(side, c_int), iachar(uplo, c_int), &
        iachar(trans, c_int), iachar(diag, c_int), int(m, c_int64_t), int(n, c_int64_t), alpha, a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t)), stat)
  end subroutine

  subroutine teamblas_sgetrf_batched(m, n, a, lda, ipiv, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(inout), optional :: ipiv(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgetrf_batched(ctx, m, n, a, lda, ipiv, batch, &
        info) bind(c, name='teamblas_sgetrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(inout), optional :: ipiv(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgetrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dgetrf_batched(m, n, a, lda, ipiv, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(inout), optional :: ipiv(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgetrf_batched(ctx, m, n, a, lda, ipiv, batch, &
        info) bind(c, name='teamblas_dgetrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(inout), optional :: ipiv(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgetrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cgetrf_batched(m, n, a, lda, ipiv, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(inout), optional :: ipiv(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgetrf_batched(ctx, m, n, a, lda, ipiv, batch, &
        info) bind(c, name='teamblas_cgetrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(inout), optional :: ipiv(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgetrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zgetrf_batched(m, n, a, lda, ipiv, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(inout), optional :: ipiv(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgetrf_batched(ctx, m, n, a, lda, ipiv, batch, &
        info) bind(c, name='teamblas_zgetrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(inout), optional :: ipiv(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgetrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_sgetrs_batched(trans, n, nrhs, a, lda, ipiv, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgetrs_batched(ctx, trans, n, nrhs, a, lda, ipiv, b, ldb, batch, &
        info) bind(c, name='teamblas_sgetrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgetrs_batched(handle(ctx), iachar(trans, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), ipiv, b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dgetrs_batched(trans, n, nrhs, a, lda, ipiv, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgetrs_batched(ctx, trans, n, nrhs, a, lda, ipiv, b, ldb, batch, &
        info) bind(c, name='teamblas_dgetrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgetrs_batched(handle(ctx), iachar(trans, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), ipiv, b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cgetrs_batched(trans, n, nrhs, a, lda, ipiv, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgetrs_batched(ctx, trans, n, nrhs, a, lda, ipiv, b, ldb, batch, &
        info) bind(c, name='teamblas_cgetrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgetrs_batched(handle(ctx), iachar(trans, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), ipiv, b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zgetrs_batched(trans, n, nrhs, a, lda, ipiv, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgetrs_batched(ctx, trans, n, nrhs, a, lda, ipiv, b, ldb, batch, &
        info) bind(c, name='teamblas_zgetrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgetrs_batched(handle(ctx), iachar(trans, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), ipiv, b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_sgetri_oop_batched(n, a, lda, ipiv, ainv, ldainv, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: ainv(*)
    integer, intent(in) :: ldainv
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgetri_oop_batched(ctx, n, a, lda, ipiv, ainv, ldainv, batch, &
        info) bind(c, name='teamblas_sgetri_oop_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: ainv(*)
        integer(c_int64_t), value :: ldainv
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgetri_oop_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, ainv, &
        int(ldainv, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dgetri_oop_batched(n, a, lda, ipiv, ainv, ldainv, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: ainv(*)
    integer, intent(in) :: ldainv
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgetri_oop_batched(ctx, n, a, lda, ipiv, ainv, ldainv, batch, &
        info) bind(c, name='teamblas_dgetri_oop_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: ainv(*)
        integer(c_int64_t), value :: ldainv
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgetri_oop_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, ainv, &
        int(ldainv, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cgetri_oop_batched(n, a, lda, ipiv, ainv, ldainv, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: ainv(*)
    integer, intent(in) :: ldainv
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgetri_oop_batched(ctx, n, a, lda, ipiv, ainv, ldainv, batch, &
        info) bind(c, name='teamblas_cgetri_oop_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: ainv(*)
        integer(c_int64_t), value :: ldainv
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgetri_oop_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, ainv, &
        int(ldainv, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zgetri_oop_batched(n, a, lda, ipiv, ainv, ldainv, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer(c_int32_t), intent(in), optional :: ipiv(*)
    type(c_ptr), intent(in) :: ainv(*)
    integer, intent(in) :: ldainv
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgetri_oop_batched(ctx, n, a, lda, ipiv, ainv, ldainv, batch, &
        info) bind(c, name='teamblas_zgetri_oop_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int32_t), intent(in), optional :: ipiv(*)
        type(c_ptr), intent(in) :: ainv(*)
        integer(c_int64_t), value :: ldainv
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgetri_oop_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), ipiv, ainv, &
        int(ldainv, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_sgeinv_batched(n, a, lda, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgeinv_batched(ctx, n, a, lda, batch, info) bind(c, name='teamblas_sgeinv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgeinv_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), int(batch, c_int64_t), &
        info), stat)
  end subroutine

  subroutine teamblas_dgeinv_batched(n, a, lda, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgeinv_batched(ctx, n, a, lda, batch, info) bind(c, name='teamblas_dgeinv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgeinv_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), int(batch, c_int64_t), &
        info), stat)
  end subroutine

  subroutine teamblas_cgeinv_batched(n, a, lda, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgeinv_batched(ctx, n, a, lda, batch, info) bind(c, name='teamblas_cgeinv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgeinv_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), int(batch, c_int64_t), &
        info), stat)
  end subroutine

  subroutine teamblas_zgeinv_batched(n, a, lda, batch, info, ctx, stat)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgeinv_batched(ctx, n, a, lda, batch, info) bind(c, name='teamblas_zgeinv_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgeinv_batched(handle(ctx), int(n, c_int64_t), a, int(lda, c_int64_t), int(batch, c_int64_t), &
        info), stat)
  end subroutine

  subroutine teamblas_spotrf_batched(uplo, n, a, lda, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_spotrf_batched(ctx, uplo, n, a, lda, batch, &
        info) bind(c, name='teamblas_spotrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_spotrf_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), a, int(lda, c_int64_t), &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dpotrf_batched(uplo, n, a, lda, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dpotrf_batched(ctx, uplo, n, a, lda, batch, &
        info) bind(c, name='teamblas_dpotrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dpotrf_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), a, int(lda, c_int64_t), &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cpotrf_batched(uplo, n, a, lda, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cpotrf_batched(ctx, uplo, n, a, lda, batch, &
        info) bind(c, name='teamblas_cpotrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cpotrf_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), a, int(lda, c_int64_t), &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zpotrf_batched(uplo, n, a, lda, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zpotrf_batched(ctx, uplo, n, a, lda, batch, &
        info) bind(c, name='teamblas_zpotrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zpotrf_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), a, int(lda, c_int64_t), &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_spotrs_batched(uplo, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_spotrs_batched(ctx, uplo, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_spotrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_spotrs_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dpotrs_batched(uplo, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dpotrs_batched(ctx, uplo, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_dpotrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dpotrs_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cpotrs_batched(uplo, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cpotrs_batched(ctx, uplo, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_cpotrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cpotrs_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zpotrs_batched(uplo, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: uplo
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zpotrs_batched(ctx, uplo, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_zpotrs_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: uplo
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zpotrs_batched(handle(ctx), iachar(uplo, c_int), int(n, c_int64_t), int(nrhs, c_int64_t), a, &
        int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_sgeqrf_batched(m, n, a, lda, tau, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: tau(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgeqrf_batched(ctx, m, n, a, lda, tau, batch, &
        info) bind(c, name='teamblas_sgeqrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: tau(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgeqrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), tau, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dgeqrf_batched(m, n, a, lda, tau, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: tau(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgeqrf_batched(ctx, m, n, a, lda, tau, batch, &
        info) bind(c, name='teamblas_dgeqrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: tau(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgeqrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), tau, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cgeqrf_batched(m, n, a, lda, tau, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: tau(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgeqrf_batched(ctx, m, n, a, lda, tau, batch, &
        info) bind(c, name='teamblas_cgeqrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: tau(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgeqrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), tau, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zgeqrf_batched(m, n, a, lda, tau, batch, info, ctx, stat)
    integer, intent(in) :: m
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: tau(*)
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgeqrf_batched(ctx, m, n, a, lda, tau, batch, &
        info) bind(c, name='teamblas_zgeqrf_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: tau(*)
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgeqrf_batched(handle(ctx), int(m, c_int64_t), int(n, c_int64_t), a, int(lda, c_int64_t), tau, &
        int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_sgels_batched(trans, m, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_sgels_batched(ctx, trans, m, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_sgels_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_sgels_batched(handle(ctx), iachar(trans, c_int), int(m, c_int64_t), int(n, c_int64_t), &
        int(nrhs, c_int64_t), a, int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_dgels_batched(trans, m, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_dgels_batched(ctx, trans, m, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_dgels_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_dgels_batched(handle(ctx), iachar(trans, c_int), int(m, c_int64_t), int(n, c_int64_t), &
        int(nrhs, c_int64_t), a, int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_cgels_batched(trans, m, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_cgels_batched(ctx, trans, m, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_cgels_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_cgels_batched(handle(ctx), iachar(trans, c_int), int(m, c_int64_t), int(n, c_int64_t), &
        int(nrhs, c_int64_t), a, int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

  subroutine teamblas_zgels_batched(trans, m, n, nrhs, a, lda, b, ldb, batch, info, ctx, stat)
    character, intent(in) :: trans
    integer, intent(in) :: m
    integer, intent(in) :: n
    integer, intent(in) :: nrhs
    type(c_ptr), intent(in) :: a(*)
    integer, intent(in) :: lda
    type(c_ptr), intent(in) :: b(*)
    integer, intent(in) :: ldb
    integer, intent(in) :: batch
    integer(c_int32_t), intent(inout) :: info(*)
    type(teamblas_context), intent(in), optional :: ctx
    integer, intent(out), optional :: stat
    interface
      integer(c_int) function c_zgels_batched(ctx, trans, m, n, nrhs, a, lda, b, ldb, batch, &
        info) bind(c, name='teamblas_zgels_batched')
        import
        type(c_ptr), value :: ctx
        integer(c_int), value :: trans
        integer(c_int64_t), value :: m
        integer(c_int64_t), value :: n
        integer(c_int64_t), value :: nrhs
        type(c_ptr), intent(in) :: a(*)
        integer(c_int64_t), value :: lda
        type(c_ptr), intent(in) :: b(*)
        integer(c_int64_t), value :: ldb
        integer(c_int64_t), value :: batch
        integer(c_int32_t), intent(inout) :: info(*)
      end function
    end interface
    call finish(c_zgels_batched(handle(ctx), iachar(trans, c_int), int(m, c_int64_t), int(n, c_int64_t), &
        int(nrhs, c_int64_t), a, int(lda, c_int64_t), b, int(ldb, c_int64_t), int(batch, c_int64_t), info), stat)
  end subroutine

end module
