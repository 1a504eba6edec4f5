- kernel: "rows*"
  block: 256
  assume:
    - "gridDim.x <= 65535"
