// What uniprove's edits of a source file refer to. See `source/host_errors.py` and `source/nvcc_dialect.py`.
#pragma once

// Stands for host code that was left out. Nothing here can be used on the device.
struct __uniprove_unknown {
  __attribute__((host)) __uniprove_unknown();
  template <class T> __attribute__((host)) __uniprove_unknown(const T &);
  template <class T> __attribute__((host)) operator T() const;
};
__attribute__((host)) __uniprove_unknown __uniprove_host_only();

// Room for a `__shared__` object whose constructor does not run.
template <class T> union __uniprove_storage {
  T object;
  __attribute__((device)) __uniprove_storage() {}
  __attribute__((device)) ~__uniprove_storage() {}
};
#define __UNIPROVE_SHARED(name)                                                                        \
  alignas(__uniprove_type_of_##name) __attribute__((shared)) __uniprove_storage<__uniprove_type_of_##name> \
      __uniprove_storage_of_##name;                                                                    \
  constexpr auto &name = __uniprove_storage_of_##name.object
