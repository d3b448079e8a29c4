layers:
  c:
    type: conv2d
    einsum_equation: BC(P+R)(Q+S),OCRS->BOPQ
    is_real_einsum: true
    tensor_names: {inputs: [start.Output, w.Output], outputs: [c.Output]}
    tensor_types: {inputs: [input, weight], outputs: [output]}
    tensor_shapes: {inputs: [[1, 8, 16, 16], [16, 8, 3, 3]], outputs: [[1, 16, 14, 14]]}
    connections: {inputs: [start], outputs: []}
