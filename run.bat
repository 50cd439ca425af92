@echo off
rem Installs whatever is missing, and then:
rem   run              starts the app
rem   run sid ARGS     runs the command line
rem   run test [ARGS]  runs the tests
setlocal
set "root=%~dp0"
set "venv=%root%.venv"
set "python=%venv%\Scripts\python.exe"
set "purpose=app"
if "%~1"=="test" set "purpose=test"

rem Any Python will do to run the installer, which then chooses the best one.
set "base=python"
where /q py && set "base=py -3"
%base% -c "import sys; sys.exit(sys.version_info < (3, 8))" || goto no_python
%base% "%root%scripts\install.py" %purpose% || exit /b 1

if "%~1"=="test" goto test
if "%~1"=="sid" goto sid
"%python%" "%root%main.py" %*
exit /b

:sid
rem The arguments begin with "sid", which is the program's own name.
set "PATH=%venv%\Scripts;%PATH%"
%*
exit /b

:test
cd /d "%root%"
"%python%" -c "import sys, pytest; sys.exit(pytest.main(sys.argv[2:]))" %*
exit /b

:no_python
echo sid-desktop needs Python, best an x64 one from 3.11 to 3.14. 1>&2
exit /b 1
