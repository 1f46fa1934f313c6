AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Saturday audits your repositories on a schedule, and knocks before it changes anything.

# Settings, secrets and kill switches are not here. "saturday setup" writes them to SSM, under
# /saturday/<stack name>/, so that a deploy never undoes a pause. See docs/deploying.md.
Parameters:
  AlarmEmail:
    Type: String
    Description: Who hears from AWS itself when Saturday fails or falls silent.
    AllowedPattern: '^[^@\s]+@[^@\s]+\.[^@\s]+$'
    ConstraintDescription: must be one email address
  Schedule:
    Type: String
    Default: cron(0 6 ? * SAT *)
    Description: When runs start. Avoid 01:00 to 03:00, which daylight saving may skip.
    AllowedPattern: '^cron\(([0-5]?[0-9]) ([01]?[0-9]|2[0-3]) \? \* ((?:SUN|MON|TUE|WED|THU|FRI|SAT)(?:[,-](?:SUN|MON|TUE|WED|THU|FRI|SAT))*) \*\)$'
    ConstraintDescription: must be a time on days of the week, like cron(0 6 ? * SAT *) or cron(30 5 ? * MON-FRI *)
  TimeZone:
    Type: String
    Default: UTC
    Description: The schedule's time zone, such as Europe/Lisbon.
    AllowedPattern: '^[A-Za-z][A-Za-z0-9_+/-]*$'
    ConstraintDescription: must be a zone's name, like America/New_York
  Concurrency:
    Type: Number
    Default: 3
    MinValue: 1
    MaxValue: 20
    Description: Runs at once. Each takes up to two Lambda executions; 3 fits a new account's limit of 10.
  Bedrock:
    Type: String
    Default: "no"
    AllowedValues: ["no", "yes"]
    Description: Whether the functions may call Claude on Bedrock, for a bedrock/ model.
  LogDays:
    Type: Number
    Default: 90
    AllowedValues: [14, 30, 90, 180, 365]
    Description: How long logs are kept.
  MaxMemory:
    Type: Number
    Default: 2048
    AllowedValues: [512, 2048]
    Description: The most memory that a function gets, in MB. Choose 512 only if your account allows Lambda no more.

Conditions:
  UsesBedrock: !Equals [!Ref Bedrock, "yes"]
  SmallMemory: !Equals [!Ref MaxMemory, "512"]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [arm64]
    LoggingConfig: {LogFormat: JSON, LogGroup: !Ref Logs}
    Environment:
      Variables:
        SATURDAY_STACK: !Ref AWS::StackName

Resources:
  # Functions. Each role names the kinds of record (partitions), folders, parameters and tokens that its function
  # uses, and evals/cloud fails on any other call. The build metadata runs make in place, on no copy of the tree.
  # Put and delete share a list of partitions, since IAM may check each action of a transaction against all its keys.
  # Each schedule is named for its stack: SAM would use the logical id, on which two stacks in a region collide.

  Researcher:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Starts due runs; does research and the second pass in slices.
      CodeUri: functions/researcher
      # Each execution starts the next that is queued. Lambda must not take a large fleet for a loop, and cut it at 16.
      RecursiveLoop: Allow
      MemorySize: !If [SmallMemory, 512, 2048]
      Timeout: 900
      EphemeralStorage: {Size: 4096}
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
          SATURDAY_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-scout
          SATURDAY_SCHEDULE: !Ref Schedule
          SATURDAY_TIME_ZONE: !Ref TimeZone
          SATURDAY_SEATS: !Ref Concurrency
      Policies:
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/all
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/research
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/model-key*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/source-*
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, seats, ledger, finding, build, adoption, reproduction]
            - Sid: WriteRecords
              Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, seats, ledger, reproduction]
            - Sid: KeepCheckpoints
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${Bucket.Arn}/runs/*
            # Without this, S3 calls a missing key forbidden.
            - Sid: TellMissingFromForbidden
              Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn
            - Sid: ReadCoverage
              Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/coverage/*
            - Sid: AskForReproductions
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/job/reproductions/*
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref BrokerRead
            - Sid: StartRuns
              Effect: Allow
              Action: states:StartExecution
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-scout
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt DeadLetters.Arn}
      Events:
        Tick:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-tick
            ScheduleExpression: !Ref Schedule
            ScheduleExpressionTimezone: !Ref TimeZone
            Input: '{"task": "tick", "slot": "<aws.scheduler.scheduled-time>"}'
            RetryPolicy: {MaximumRetryAttempts: 10, MaximumEventAgeInSeconds: 3600}
            DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  Validator:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Drops non-findings, unproven claims, repeats and remembered Nos.
      CodeUri: functions/validator
      MemorySize: !If [SmallMemory, 512, 2048]
      Timeout: 900
      EphemeralStorage: {Size: 4096}
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
      Policies:
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, finding, waiting, build, adoption]
            - Sid: WriteRecords
              Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, finding, waiting]
            - Sid: KeepWork
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource:
                - !Sub ${Bucket.Arn}/runs/*
                - !Sub ${Bucket.Arn}/coverage/*
            - Sid: TellMissingFromForbidden
              Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt Bucket.Arn
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref BrokerRead

  Briefer:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Writes, stores and sends the briefing. It holds no GitHub token.
      CodeUri: functions/briefer
      MemorySize: 512
      Timeout: 900
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
      Policies:
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/outputs
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/all
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/research
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/email
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/build
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/autoship
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/merge
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/model-key*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/link-keys
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/resend-key
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, ledger, finding, mail, effect, build, queue, adoption]
            - Sid: WriteRecords
              Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, ledger, mail, effect, build, queue]
            - Sid: KeepWork
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${Bucket.Arn}/runs/*
            - Sid: WriteBriefings
              Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${Bucket.Arn}/briefings/*
            - Sid: KeepMail
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/mail/*

  Approval:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Serves the pages behind signed links, and takes decisions.
      CodeUri: functions/approval
      MemorySize: !If [SmallMemory, 512, 1024]
      Timeout: 28
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
          SATURDAY_SWEEPER: !GetAtt Sweeper.Arn
      Policies:
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/outputs
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/link-keys
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/passphrase
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/resend-key
            - Sid: PauseAndResume
              Effect: Allow
              Action: ssm:PutParameter
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/*
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, ledger, finding, waiting, mail, effect, outcome, guard, build, queue, correction, pattern, case, heldout, proposal]
            - Sid: WriteRecords
              Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [finding, waiting, mail, effect, outcome, guard, build, queue, ledger, pattern, proposal]
            - Sid: ReadBriefings
              Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/briefings/*
            - Sid: ReadMaskedDiffs
              Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/builds/*/diff/*
            - Sid: KeepMail
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/mail/*
            - Sid: KeepProposals
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/proposals/*
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref BrokerApprove
            - Sid: SweepEarly
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt Sweeper.Arn
      Events:
        Pages:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: ANY, Path: "/l/{token}", TimeoutInMillis: 29000}

  # A request takes 25 seconds at most; the timeout is for sweeps. It starts one itself after a job's upload, and
  # the fixed name lets its own role say so.
  Gatekeeper:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-gatekeeper
      Description: Answers build jobs; checks the patch, seals it, opens the pull request and runs the merge check.
      CodeUri: functions/gatekeeper
      MemorySize: !If [SmallMemory, 512, 1024]
      Timeout: 270
      EphemeralStorage: {Size: 4096}
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
          SATURDAY_GATEKEEPER: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-gatekeeper
      Policies:
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/outputs
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/all
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/research
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/build
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/autoship
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/merge
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/evolve
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/seal-keys
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/model-key*
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, ledger, finding, waiting, effect, build, queue, correction, case, heldout, proposal, adoption, reproduction]
            - Sid: WriteRecords
              Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [ledger, finding, waiting, effect, outcome, build, queue, heldout, proposal, reproduction]
            - Sid: KeepWork
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${Bucket.Arn}/builds/*
            - Sid: HandOutTheProgram
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/job/*
            - Sid: KeepProposals
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/proposals/*
            - Sid: DropOldResults
              Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub ${Bucket.Arn}/job/reproductions/*
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref BrokerPublish
            - Sid: SweepEarly
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-gatekeeper
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 240}
      Events:
        Jobs:
          Type: HttpApi
          Properties:
            ApiId: !Ref Api
            Method: POST
            Path: "/job/{call}"
            TimeoutInMillis: 29000
            # A throttle of its own, so that jobs and the page that pauses them cannot crowd each other out.
            RouteSettings: {ThrottlingRateLimit: 5, ThrottlingBurstLimit: 5}
        Sweep:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-publish
            ScheduleExpression: rate(5 minutes)
            RetryPolicy: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 240}

  Sweeper:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Retries what failed, commits briefs, dispatches builds, and starts missed and stalled runs. It calls no model.
      CodeUri: functions/sweeper
      MemorySize: !If [SmallMemory, 512, 1024]
      Timeout: 270
      EphemeralStorage: {Size: 4096}
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
          SATURDAY_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-scout
          SATURDAY_SCHEDULE: !Ref Schedule
          SATURDAY_TIME_ZONE: !Ref TimeZone
          SATURDAY_SEATS: !Ref Concurrency
      Policies:
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/outputs
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/all
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/research
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/email
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/approval
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/build
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/merge
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/evolve
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/link-keys
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/resend-key
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, seats, ledger, finding, waiting, mail, effect, outcome, build, queue, correction, pattern, case, heldout, proposal, reproduction]
            - Sid: WriteRecords
              Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, seats, ledger, finding, waiting, mail, effect, outcome, build, queue, heldout, proposal, reproduction]
            - Sid: ReadBriefings
              Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${Bucket.Arn}/briefings/*
            - Sid: KeepMail
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/mail/*
            - Sid: KeepProposals
              Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${Bucket.Arn}/proposals/*
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !Ref BrokerApprove
                - !Ref BrokerBrief
            - Sid: StartRuns
              Effect: Allow
              Action: states:StartExecution
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-scout
      # The next sweep is the retry, and OverdueAlarm notices if none succeeds.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 240}
      Events:
        Sweep:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-sweep
            ScheduleExpression: rate(5 minutes)
            RetryPolicy: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 240}

  Evolver:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Gathers corrections, finds patterns, and offers searches and pruning. It can only read GitHub.
      CodeUri: functions/evolver
      MemorySize: !If [SmallMemory, 512, 1024]
      Timeout: 900
      EphemeralStorage: {Size: 4096}
      Environment:
        Variables:
          SATURDAY_TABLE: !Ref Table
          SATURDAY_BUCKET: !Ref Bucket
          SATURDAY_BROKER: !GetAtt Broker.Arn
      Policies:
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/all
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/switches/evolve
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/model-key*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/people-key
            - Sid: ReadRecords
              Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [repo, run, ledger, finding, build, correction, pattern, case, heldout, proposal]
            - Sid: WriteRecords
              Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: [ledger, effect, correction, case, proposal]
            - Sid: ReadChanges
              Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub ${Bucket.Arn}/builds/*
                - !Sub ${Bucket.Arn}/proposals/*
            - Sid: GetTokens
              Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref BrokerRead
      EventInvokeConfig:
        MaximumRetryAttempts: 1
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt DeadLetters.Arn}
      Events:
        Learn:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-evolve
            ScheduleExpression: cron(0 7 * * ? *)
            ScheduleExpressionTimezone: !Ref TimeZone
            RetryPolicy: {MaximumRetryAttempts: 3, MaximumEventAgeInSeconds: 3600}
            DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  Broker:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: ., WorkingDirectory: .}
    Properties:
      Description: Alone holds the GitHub App's key, and gives each role a narrowed token.
      CodeUri: functions/broker
      MemorySize: 256
      Timeout: 25
      Policies:
        - Statement:
            - Sid: ReadParameters
              Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/settings/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/saturday/${AWS::StackName}/secrets/github-app

  # The alias through which the broker is invoked is the role of the token, so IAM decides who gets which.

  BrokerRead:
    Type: AWS::Lambda::Alias
    Properties: {Name: read, FunctionName: !Ref Broker, FunctionVersion: $LATEST}

  BrokerBrief:
    Type: AWS::Lambda::Alias
    Properties: {Name: brief, FunctionName: !Ref Broker, FunctionVersion: $LATEST}

  BrokerApprove:
    Type: AWS::Lambda::Alias
    Properties: {Name: approve, FunctionName: !Ref Broker, FunctionVersion: $LATEST}

  BrokerPublish:
    Type: AWS::Lambda::Alias
    Properties: {Name: publish, FunctionName: !Ref Broker, FunctionVersion: $LATEST}

  CallBedrock:
    Type: AWS::IAM::ManagedPolicy
    Condition: UsesBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/anthropic.*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*.anthropic.*

  # The researcher starts the machine and the machine calls the researcher. The fixed name breaks that cycle.
  Machine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-scout
      Type: STANDARD
      DefinitionUri: infra/scout.asl.json
      DefinitionSubstitutions:
        Researcher: !GetAtt Researcher.Arn
        Validator: !GetAtt Validator.Arn
        Briefer: !GetAtt Briefer.Arn
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: [!GetAtt Researcher.Arn, !GetAtt Validator.Arn, !GetAtt Briefer.Arn]

  # There is no access log, because a link's path is a credential. The throttle keeps a flood from taking
  # a small account's whole Lambda concurrency.
  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 3, ThrottlingBurstLimit: 6}

  # Memory. It outlives the stack.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          # A stored email holds signed links, and is given up after 14 days.
          - {Id: ForgetMail, Status: Enabled, Prefix: mail/, ExpirationInDays: 30}
          - {Id: ForgetJobFiles, Status: Enabled, Prefix: job/, ExpirationInDays: 7}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyOverTLS
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  # The command line finds the stack here, and functions find the API, which depends on them.
  OutputsParameter:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /saturday/${AWS::StackName}/outputs
      Type: String
      Value: !Sub >-
        {"url": "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}",
        "gatekeeper": "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/job",
        "table": "${Table}", "bucket": "${Bucket}", "researcher": "${Researcher}", "machine": "${Machine}", "bedrock": "${Bedrock}",
        "alarms": "${Alarms}", "log_group": "${Logs}", "schedule": "${Schedule}", "time_zone": "${TimeZone}"}

  # Silence you can trust. No alarm needs the scheduler, Resend or a working function to go off.

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  Alarms:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: Saturday
      Subscription:
        - {Protocol: email, Endpoint: !Ref AlarmEmail}

  FailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A run failed and will be started again. Search the logs for the failed execution's run id.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions: [{Name: StateMachineArn, Value: !Ref Machine}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  TimedOutAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A run took more than a day and will be started again. Search the logs for its id.
      Namespace: AWS/States
      MetricName: ExecutionsTimedOut
      Dimensions: [{Name: StateMachineArn, Value: !Ref Machine}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A schedule could not start its work, or the evolver failed twice. Read the dead-letter queue, then purge it.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  OverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A repository is a day late, or the sweeper is not reporting. Run saturday doctor.
      Namespace: Saturday
      MetricName: OverdueHours
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 1800
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 24
      TreatMissingData: breaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  StuckAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An email, brief or issue has been failing for six hours. Run saturday doctor.
      Namespace: Saturday
      MetricName: StuckHours
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 1800
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 6
      TreatMissingData: ignore
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  EvolverAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The evolver has not run for a day and a half, or the stack is new. See that its schedule is enabled.
      Namespace: Saturday
      MetricName: EvolverRounds
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 36
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

Outputs:
  Next:
    Description: Confirm the subscription email from AWS, then run this.
    Value: !Sub saturday setup --stack ${AWS::StackName} --region ${AWS::Region}
  Pages:
    Description: Where the links in emails lead.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  GatekeeperURL:
    Description: What build jobs call. saturday init --github writes it into the workflow.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/job
  LogGroup:
    Value: !Ref Logs
