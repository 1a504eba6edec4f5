// clang's wrapper of the CUDA runtime includes a header of this name, though no kernel needs it.
// It is searched for last, so cuRAND's own wins where that is installed.
