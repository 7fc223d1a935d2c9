version: v2
lint:
  use:
    - STANDARD
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    # The service is named Gym, and several RPCs answer with a Timestep.
    - SERVICE_SUFFIX
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
  # Its names are fixed by gRPC.
  ignore:
    - grpc
  ignore_only:
    PACKAGE_VERSION_SUFFIX:
      - compiler_gym
