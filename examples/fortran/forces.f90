! Finds the forces in a Neo-Hookean body with a chain that Rust has recorded, and checks that they have Rust's bits.
!
!   cargo run --release --features serde --example hyperelastic -- --save FOLDER
!   forces FOLDER [cuda]
program forces
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use teamblas
  implicit none (type, external)

  character(4096) :: folder, backend
  integer :: file, nnodes, per_cell, ncells
  integer, allocatable :: cells(:, :)
  real(real64), allocatable :: points(:, :), u(:, :), energies(:), force(:, :), diagonal(:, :)
  real(real64), allocatable :: their_energies(:), their_force(:, :), their_diagonal(:, :)
  ! These are in the context's memory.
  real(real64), pointer :: d_points(:, :), d_u(:, :), d_energies(:), d_force(:, :), d_diagonal(:, :)
  type(teamblas_context) :: ctx
  type(teamblas_map) :: nodes
  type(teamblas_chain) :: chain

  if (command_argument_count() == 0) error stop 'usage: forces FOLDER [cuda]'
  call get_command_argument(1, folder)
  call get_command_argument(2, backend)
  open (newunit=file, file=trim(folder)//'/state.txt', status='old', action='read')
  read (file, *) nnodes, per_cell, ncells
  allocate (cells(per_cell, ncells), energies(ncells), their_energies(ncells), points(3, nnodes))
  allocate (u, force, diagonal, their_force, their_diagonal, mold=points)
  read (file, *) cells, points, u, their_energies, their_force, their_diagonal
  close (file)

  if (backend == 'cuda') then
    call teamblas_create_cuda(ctx, 0)
  else
    call teamblas_create_cpu(ctx, 0)
  end if
  call teamblas_load_chain(chain, trim(folder)//'/chain.json', ctx)
  call teamblas_create_map(nodes, cells, nnodes, ctx=ctx)
  call teamblas_allocate(d_points, shape(u), ctx)
  call teamblas_allocate(d_u, shape(u), ctx)
  call teamblas_allocate(d_force, shape(u), ctx)
  call teamblas_allocate(d_diagonal, shape(u), ctx)
  call teamblas_allocate(d_energies, [ncells], ctx)
  call teamblas_memcpy(d_points, points, ctx)
  call teamblas_memcpy(d_u, u, ctx)

  call teamblas_run_chain(chain, [ &
      teamblas_named('points', d_points, nodes), &
      teamblas_named('u', d_u, nodes), &
      teamblas_named('energies', d_energies), &
      teamblas_named('forces', d_force, nodes, overwrites=.true.), &
      teamblas_named('diagonal', d_diagonal, nodes, overwrites=.true.)], ctx=ctx)

  call teamblas_memcpy(energies, d_energies, ctx)
  call teamblas_memcpy(force, d_force, ctx)
  call teamblas_memcpy(diagonal, d_diagonal, ctx)
  if (any(transfer([energies, force, diagonal], [0_int64]) /= transfer([their_energies, their_force, their_diagonal], [0_int64]))) &
    error stop 'the bits differ'
  print '(a, es19.12, a)', 'energy:', sum(energies), ', and every number has the bits that Rust gave'

  call teamblas_deallocate(d_points, ctx)
  call teamblas_deallocate(d_u, ctx)
  call teamblas_deallocate(d_force, ctx)
  call teamblas_deallocate(d_diagonal, ctx)
  call teamblas_deallocate(d_energies, ctx)
  call teamblas_destroy(chain)
  call teamblas_destroy(nodes)
  call teamblas_destroy(ctx)
end program
