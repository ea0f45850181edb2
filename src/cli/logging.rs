//! The `tracing` subscriber that writes diagnostics to standard error.

use std::fmt;
use std::io::{self, IsTerminal};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

/// The ANSI sequence that erases the current line, on which a progress bar may be drawn.
const ERASE_LINE: &str = "\r\x1b[2K";

/// Installs the subscriber, unless the program already has one. `is_verbose` enables debug events.
pub fn install_subscriber(is_verbose: bool) {
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(if is_verbose { Level::DEBUG } else { Level::INFO })
        .with_writer(io::stderr)
        // The subscriber would report a failed write with `eprintln!`, which panics on a closed pipe.
        .log_internal_errors(false)
        .event_format(PlainFormat { is_terminal: io::stderr().is_terminal() })
        .finish();
    let _ = tracing::subscriber::set_global_default(subscriber);
}

/// One line for each event: a prefix for its level, then its message.
struct PlainFormat {
    is_terminal: bool,
}

impl<S, N> FormatEvent<S, N> for PlainFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        if self.is_terminal {
            writer.write_str(ERASE_LINE)?;
        }
        writer.write_str(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        })?;
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
