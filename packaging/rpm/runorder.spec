# rpmbuild -tb runorder-VERSION.tar.gz
#
# For the Slurm plugin, add the source and version of the slurmctld that will load it:
#   --define 'slurm_source /path/to/slurm-23.11.10' --define 'slurm_version 23.11.10'
# If Chart.js 3 is not where Debian has it (it is in npm's package chart.js):
#   --define 'chart_js /path/to/chart.min.js'

Name:           runorder
Version:        1.0.0
Release:        1%{?dist}
Summary:        Job ordering for batch schedulers
# The owner has not chosen one yet. Chart.js, which the command contains, is under the MIT licence.
License:        LicenseRef-Not-Chosen
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  boost-devel
BuildRequires:  cctz-devel
BuildRequires:  cmake >= 3.20
BuildRequires:  fmt-devel >= 9
BuildRequires:  gcc-c++ >= 12
BuildRequires:  json-devel
BuildRequires:  libconfig-devel
BuildRequires:  make
BuildRequires:  scdoc
BuildRequires:  simdjson-devel >= 3
BuildRequires:  spdlog-devel
BuildRequires:  sqlite-devel
BuildRequires:  zlib-devel
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description
runorder decides which batch jobs run next, by round robin, strict ordering,
prime time and fair share, and gives a reason for every job that waits. The
command checks and imports rules, explains an order, and replays job logs.

%package libs
Summary:        The runorder library
Requires:       tzdata

%description libs
The library that a scheduler loads.

%package devel
Summary:        Development files for runorder
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description devel
The C header, with files for CMake and pkg-config.

%package pbs
Summary:        The runorder adapter for OpenPBS
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description pbs
The program that a stock OpenPBS scheduler runs before each cycle.

%if %{defined slurm_source}
%{!?slurm_version:%{error:slurm_source needs slurm_version too}}
%package slurm
Summary:        The runorder plugin for Slurm
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Requires:       slurm-slurmctld = %{slurm_version}

%description slurm
The plugin for PriorityType=priority/runorder. slurmctld does not start with a
plugin built for another release, so the package needs exactly its own.
%endif

%prep
%setup -q

%build
%{?set_build_flags}
cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=%{_prefix} \
  -DCMAKE_INSTALL_LIBDIR=%{_lib} %{?chart_js:-DRUNORDER_CHART_JS=%{chart_js}} \
  %{?slurm_source:-DRUNORDER_SLURM_SOURCE=%{slurm_source}}
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build

%files
%{_bindir}/runorder
%{_datadir}/bash-completion/completions/runorder
%{_datadir}/runorder/
%doc %{_datadir}/doc/runorder/
%{_mandir}/man1/runorder.1*
%{_mandir}/man5/runorder.conf.5*

%files libs
%{_libdir}/librunorder.so.*

%files devel
%{_includedir}/runorder.h
%{_libdir}/cmake/runorder/
%{_libdir}/librunorder.so
%{_libdir}/pkgconfig/runorder.pc

%files pbs
%{_bindir}/runorder-pbs-cycle
%{_mandir}/man1/runorder-pbs-cycle.1*

%if %{defined slurm_source}
%files slurm
%{_libdir}/slurm/priority_runorder.so
%endif
