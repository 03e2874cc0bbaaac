# Records each RSpec result in events.jsonl beside this file, and keeps a broken file from stopping the others.
module OutriderReporter
  EVENTS = []
  KINDS = { passed: "passed", failed: "failed", pending: "skipped" }.freeze

  def self.explain(error)
    return "" unless error

    own_lines = (error.backtrace || []).select { |line| line.start_with?(Dir.pwd) }
    ["#{error.class}: #{error.message}", *own_lines].join("\n").dup.force_encoding("UTF-8").scrub
  end

  def self.event_of(example)
    metadata = example.metadata
    # RSpec describes a bare `it { ... }` by its last matcher, which differs between a pass and a failure.
    title = metadata[:description_args].empty? ? "example #{metadata[:scoped_id][/\d+\z/]}" : example.description
    result = example.execution_result
    {
      kind: KINDS.fetch(result.status, "skipped"),
      titles: [*example.example_group.parent_groups.reverse.map(&:description), title].map { |text| text.to_s.scrub },
      file: metadata[:rerun_file_path],
      line: metadata[:file_path] == metadata[:rerun_file_path] ? metadata[:line_number] : nil,
      output: explain(result.exception),
      seconds: result.run_time || 0
    }
  end

  module Reporter
    def finish
      super
      # It is loaded this late so that Bundler has chosen its version.
      require "json"
      # Sorting undoes a random order, so that tests with the same name keep their numbers.
      ordered = examples.sort_by { |example| [example.metadata[:rerun_file_path], example.id.scan(/\d+/).map(&:to_i)] }
      events = EVENTS + ordered.map { |example| OutriderReporter.event_of(example) }
      events << { kind: "end" } unless $! || RSpec.world.wants_to_quit
      File.write(File.join(__dir__, "events.jsonl"), events.map { |event| "#{JSON.generate(event)}\n" }.join)
      return unless defined?(SimpleCov)

      SimpleCov.minimum_coverage(0)
      SimpleCov.minimum_coverage_by_file(0)
    end
  end

  module Configuration
    def fail_fast
      false
    end

    private

    def load_file_handling_errors(method, file)
      return super unless method == :load

      begin
        load(file)
      rescue StandardError, ScriptError => e
        EVENTS << { kind: "load-error", file: file, output: OutriderReporter.explain(e) }
      end
    end
  end
end

RSpec::Core::Reporter.prepend(OutriderReporter::Reporter)
RSpec::Core::Configuration.prepend(OutriderReporter::Configuration)
